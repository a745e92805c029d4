#include "inspect/link/meetings.h"

namespace kernlink::rules {

std::optional<Meeting> meetingOf(const LinkedFile &a, const LinkedFile &b) {
  const model::Binary &left = *a.linkedBinary();
  const model::Binary &right = *b.linkedBinary();
  for (const auto &[root, place] : left.linkage.searchPlaces)
    if (const auto other = right.linkage.searchPlaces.find(root);
        other != right.linkage.searchPlaces.end())
      return place < other->second ? Meeting{&a, &b, true} : Meeting{&b, &a, true};
  // Two builds of one library are never loaded together.
  if (left.linkage.isLocal || right.linkage.isLocal || left.cpu != right.cpu ||
      (!left.soname.empty() && left.soname == right.soname) ||
      (left.linkage.isProgram && right.linkage.isProgram))
    return std::nullopt;
  const Meeting meeting = right.linkage.isProgram ? Meeting{&b, &a, false} : Meeting{&a, &b, false};
  // A program that does not need a library may still open it.
  if (meeting.first->linkedBinary()->linkage.isProgram && !meeting.isLikely())
    return std::nullopt;
  return meeting;
}

bool areBound(const Meeting &meeting, const model::Export &first, const model::Export &second) {
  // A symbol with no version matches any, as in check_match of glibc's dl-lookup.c.
  if (first.symbol.empty() || first.symbol != second.symbol ||
      (!first.version.empty() && !second.version.empty() && first.version != second.version))
    return false;
  return second.isPreemptible || (!meeting.isCertain && first.isPreemptible);
}

ReplacedFunctions replacedFunctions(llvm::ArrayRef<LinkedFile> files) {
  Namesakes<const model::SharedFunction *> functions;
  for (const LinkedFile &file : files)
    if (const model::Binary *binary = file.linkedBinary())
      for (const model::SharedFunction &function : binary->linkage.functions)
        functions.add(function.exported.symbol, file, &function);
  return functions.pairs([](const Meeting &meeting, const model::SharedFunction *first,
                            const model::SharedFunction *second) {
    return meeting.isLikely() && areBound(meeting, first->exported, second->exported);
  });
}

} // namespace kernlink::rules
