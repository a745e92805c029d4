// Where a record lies in an ELF file: in a note that is loaded with the program. Linkers join notes
// and never collect them as garbage, and no kind of `strip` removes what is loaded.
#pragma once

#include "record/record.h"
#include "support/byte_view.h"

namespace kernlink::record {

inline constexpr llvm::StringRef kNoteSection = ".note.kernlink";

llvm::Expected<std::string> noteOf(const Record &record);

/// The object with one more section. Nothing if it is no ELF object.
std::optional<std::string> withNote(llvm::StringRef object, llvm::StringRef note);

/// The same for the object in a file.
llvm::Error addNote(const std::string &path, llvm::StringRef note);

/// Directives that give an object that section.
std::string assemblyFor(llvm::StringRef note);

/// Those of an ELF file. Any other has none.
llvm::Expected<Records> readRecords(ByteView file);

} // namespace kernlink::record
