// missing-library and missing-symbol.
#include "inspect/link/known_libraries.h"
#include "inspect/rules/each_rule.h"
#include "support/demangle.h"

namespace kernlink::rules {
namespace {

using model::LoadProblem;

model::Finding &addProblem(const LinkedFile &file, const LoadProblem &problem, Findings &findings) {
  model::Finding &finding = findings.emplace_back(file.finding(model::Severity::Error));
  finding.subject = problem.library.empty() ? "symbols" : problem.library;
  finding.variant = problem.kind;
  if (problem.kind != LoadProblem::Absent && !problem.found.path.empty())
    finding.notes.push_back(foundPhrase(problem.found));
  return finding;
}

std::string nameOf(const LinkedFile &file) {
  return file.file.package.isInstalled ? file.file.package.name : "this file";
}

void describeAbsence(const LinkedFile &file, const LoadProblem &problem, model::Finding &finding) {
  finding.message = format("it needs {0}, which is not installed", problem.library);
  if (!problem.listedBy.empty()) {
    finding.notes.push_back(format("the record of {0} lists it", problem.listedBy));
    finding.fix = "reinstall " + problem.listedBy;
  } else if (!problem.found.path.empty()) {
    finding.notes.push_back("there is only another major version: " + foundPhrase(problem.found));
    finding.fix = format("replace {0} with a build for that version, or install {1} beside it",
                         nameOf(file), problem.library);
  } else {
    finding.obstacle = model::Obstacle::AbsentOption;
    finding.fix = format("install the package that has {0}, if you use this part", problem.library);
  }
}

/// What two symbols that differ only in the kind of std::string have in common.
std::string withoutAbi(llvm::StringRef symbol) {
  return llvm::StringRef(templateName(symbol)).split("[abi:").first.str();
}

std::string likelyCause(const LoadProblem &problem) {
  const llvm::StringRef wanted = problem.lacking[0];
  if (!problem.shadowed.empty())
    return format("{0} has it, but the search finds the other copy first", problem.shadowed);
  if (problem.kind == LoadProblem::LacksVersion)
    return format("it was built {0}{1}",
                  wanted.starts_with("GLIBC") || wanted.starts_with("CXXABI")
                      ? "on a newer system"
                      : "for another release of that library",
                  problem.nearest.empty() ? "" : "; this one goes up to " + problem.nearest);
  if (withoutAbi(wanted) == withoutAbi(problem.nearest) &&
      wanted.contains("cxx11") != llvm::StringRef(problem.nearest).contains("cxx11"))
    return "the two were built with different std::string ABIs (_GLIBCXX_USE_CXX11_ABI)";
  if (isPyTorchSymbol(wanted))
    return "it was likely built for another release of PyTorch";
  return problem.library.empty() ? "it was likely linked without a library that it uses"
                                 : "it was likely built for another release of that library";
}

} // namespace

void missingLibrary(const LinkedFile &file, const Inputs &, Findings &findings) {
  for (const LoadProblem &problem : file.file.needs.problems) {
    if (problem.kind >= LoadProblem::LacksVersion)
      continue;
    model::Finding &finding = addProblem(file, problem, findings);
    finding.runtimeError =
        format("loading fails with \"{0}: cannot open shared object file\"", problem.library);
    if (problem.kind == LoadProblem::Absent) {
      describeAbsence(file, problem, finding);
    } else if (problem.kind == LoadProblem::Unsearched) {
      finding.severity = model::Severity::Warning;
      finding.message = format("it needs {0}, which is on no search path, and no other file loads",
                               problem.library);
      finding.fix =
          "unless Python code loads it first, add its folder to LD_LIBRARY_PATH or to the RPATH";
    } else {
      const bool isLink = problem.kind == LoadProblem::LinkInWheel;
      finding.message =
          format("it needs {0}, which is {1}", problem.library,
                 isLink ? "a link, and pip installs that as text" : "empty, cut or no library");
      finding.runtimeError = "loading fails with \"file too short\" or \"invalid ELF header\"";
      finding.fix = isLink ? "put the library into the wheel under that name"
                           : "reinstall " + (problem.found.package.empty() ? "that library"
                                                                           : problem.found.package);
    }
  }
}

void missingSymbol(const LinkedFile &file, const Inputs &, Findings &findings) {
  for (const LoadProblem &problem : file.file.needs.problems) {
    if (problem.kind < LoadProblem::LacksVersion)
      continue;
    const bool isVersion = problem.kind == LoadProblem::LacksVersion;
    model::Finding &finding = addProblem(file, problem, findings);
    finding.message = format(
        "{0} {1}{2}{3}", problem.library.empty() ? "no library has" : problem.library + " lacks",
        isVersion ? "version " : "", shortName(problem.lacking[0]),
        problem.lacking.size() == 1 ? ", which it needs" : " and more that it needs");
    finding.notes.push_back(likelyCause(problem));
    finding.runtimeError =
        format(isVersion ? "loading fails with \"version `{0}' not found\""
                         : "loading or the first call fails with \"undefined symbol: {0}\"",
               shortened(problem.lacking[0], 100));
    finding.fix = format("replace {0} with a build for the libraries that are here", nameOf(file));
    if (!problem.library.empty())
      finding.fix +=
          format(", or {0} with the release that it was built for",
                 problem.found.package.empty() ? problem.library : problem.found.package);
  }
}

} // namespace kernlink::rules
