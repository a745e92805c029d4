#include "bind/read/public_names.h"

#include "bind/cpp_text.h"
#include "support/error.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

namespace kernlink::bind {
namespace {

constexpr size_t kMaxPublicNameLength = 200;

/// Hands out names so that only what has one owner shares one: overloads, or a namespace.
class NameTable {
public:
  std::string claim(const std::vector<std::string> &scopes, llvm::StringRef wanted,
                    const std::string &owner) {
    std::string base = toIdentifier(wanted.take_front(kMaxPublicNameLength));
    if (!isFreeName(base))
      base += "_";
    const std::string scope = llvm::join(scopes, "::") + "::";
    std::string &name = granted[scope + base + " " + owner];
    for (size_t &attempts = attemptsAt[scope + base]; name.empty(); ++attempts)
      if (std::string next = attempts == 0 ? base : format("{0}_{1}", base, attempts + 1);
          taken.insert(scope + next).second)
        name = std::move(next);
    return name;
  }

  PublicName claim(const Symbol &symbol, llvm::StringRef wanted, const std::string &owner) {
    PublicName result;
    for (const std::string &scope : symbol.scopes)
      result.scopes.push_back(claim(result.scopes, scope, "namespace " + scope));
    result.name = claim(result.scopes, wanted, owner);
    return result;
  }

private:
  llvm::StringMap<std::string> granted;
  llvm::StringMap<size_t> attemptsAt;
  llvm::StringSet<> taken;
};

/// A kernel's name in the header. Template arguments that C++ cannot write there become part of it.
std::string familyName(const BoundKernel &kernel) {
  return kernel.symbol.identifier + (kernel.isTemplate ? "" : kernel.symbol.templateArgumentText);
}

std::string scopedFamily(const BoundKernel &kernel) {
  return llvm::join(kernel.symbol.scopes, "::") + "::" + familyName(kernel);
}

std::string instanceKey(const BoundKernel &kernel) {
  return scopedFamily(kernel) + (kernel.isTemplate ? kernel.symbol.templateArgumentText : "");
}

std::string callKey(const BoundKernel &kernel) {
  return scopedFamily(kernel) + (kernel.isTemplate ? "<>(" : "(") + kernel.parameterTypes();
}

std::string fullKey(const BoundKernel &kernel) {
  return instanceKey(kernel) + "(" + kernel.parameterTypes();
}

llvm::StringMap<size_t> countBy(llvm::ArrayRef<BoundKernel> kernels,
                                std::string (*key)(const BoundKernel &)) {
  llvm::StringMap<size_t> counts;
  for (const BoundKernel &kernel : kernels)
    ++counts[key(kernel)];
  return counts;
}

/// A request for a name. Those that C++ takes unchanged are served first.
struct Request {
  const Symbol *symbol;
  std::string wanted;
  std::string owner;
  PublicName *result;
};

std::vector<Request> requestKernelNames(std::vector<BoundKernel> &kernels) {
  const llvm::StringMap<size_t> twins = countBy(kernels, fullKey);
  const llvm::StringMap<size_t> overloads = countBy(kernels, instanceKey);
  const llvm::StringMap<size_t> alikeInstances = countBy(kernels, callKey);
  std::vector<Request> requests;
  for (BoundKernel &kernel : kernels) {
    const Symbol &symbol = kernel.symbol;
    // Overloads look alike when they differ only in types that became `void *`.
    if (twins.lookup(fullKey(kernel)) > 1) {
      kernel.isTemplate = false;
      requests.push_back({&symbol, familyName(kernel) + " " + symbol.parameterText,
                          kernel.deviceName, &kernel.launch});
      continue;
    }
    kernel.isOverloaded = overloads.lookup(instanceKey(kernel)) > 1;
    kernel.deducesArguments = alikeInstances.lookup(callKey(kernel)) == 1;
    // The types that a header gives an `extern "C"` kernel might equal another overload's.
    const bool isC = !symbol.parameters;
    requests.push_back({&symbol, familyName(kernel),
                        (isC ? format("C {0} {1}", kernel.deviceName, kernel.module)
                             : "kernel " + familyName(kernel)),
                        &kernel.launch});
  }
  return requests;
}

/// C has one scope and no overloads, so all that tells kernels apart goes into the name.
std::string flatName(const Symbol &symbol) {
  return symbol.qualifiedName() + symbol.templateArgumentText;
}

std::vector<Request> requestCNames(Interface &interface) {
  static const Symbol global;
  const llvm::StringMap<size_t> overloads =
      countBy(interface.kernels, [](const BoundKernel &k) { return flatName(k.symbol); });
  std::vector<Request> requests;
  for (BoundKernel &kernel : interface.kernels) {
    std::string name = flatName(kernel.symbol);
    if (overloads.lookup(name) > 1 && !kernel.symbol.parameterText.empty())
      name += " " + kernel.symbol.parameterText;
    requests.push_back(
        {&global, name, format("{0} {1}", kernel.deviceName, kernel.module), &kernel.launch});
  }
  for (BoundVariable &variable : interface.variables)
    requests.push_back(
        {&global, flatName(variable.symbol), "variable " + variable.deviceName, &variable.access});
  return requests;
}

std::vector<Request> requestCppNames(Interface &interface) {
  std::vector<Request> requests = requestKernelNames(interface.kernels);
  for (BoundVariable &variable : interface.variables)
    requests.push_back({&variable.symbol,
                        variable.symbol.identifier + variable.symbol.templateArgumentText,
                        "variable " + variable.deviceName, &variable.access});
  return requests;
}

std::string claimHelper(NameTable &names, const PublicName &owner, Helper helper) {
  constexpr const char *kSuffixes[] = {"_handle",      "_needs",   "_launch", "_add_node",
                                       "_update_node", "_address", "_read",   "_write"};
  const std::string suffix = kSuffixes[static_cast<int>(helper)];
  return names.claim(owner.scopes, owner.name + suffix, suffix + " " + owner.name);
}

} // namespace

bool isFreeName(llvm::StringRef name) {
  static const llvm::Regex used(
      "^(std|dim3|(cuda|hip)(Error|Stream)_t|T[0-9]+|(kernlink|KERNLINK)_.*[^_]|__.*[^_]__)$");
  return isIdentifier(name) && !isReservedWord(name) && !used.match(name);
}

void choosePublicNames(Interface &interface) {
  const std::vector<Request> requests =
      interface.isC() ? requestCNames(interface) : requestCppNames(interface);
  NameTable names;
  for (const bool isUnchanged : {true, false})
    for (const Request &request : requests)
      if (isFreeName(request.wanted) == isUnchanged)
        *request.result = names.claim(*request.symbol, request.wanted, request.owner);
  // Callers depend on which helper gets a contested name, so a new one must come last.
  using enum Helper;
  for (const Helper helper : {Handle, Needs, Launch, AddNode, UpdateNode})
    for (BoundKernel &kernel : interface.kernels)
      kernel.helperNames[helper] = claimHelper(names, kernel.launch, helper);
  if (interface.isC())
    for (const Helper helper : {Address, Read, Write})
      for (BoundVariable &variable : interface.variables)
        variable.helperNames[helper] = claimHelper(names, variable.access, helper);
}

} // namespace kernlink::bind
