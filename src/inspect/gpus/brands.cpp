// A requirement, by the "Constraints" of NVIDIA's Container Toolkit, has alternatives between
// spaces, and in each, conditions between commas:  cuda>=13.0 brand=tesla,driver>=535,driver<536
#include "inspect/gpus/brands.h"

#include "support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::gpus {
namespace {

Brand brandOfProduct(llvm::StringRef product) {
  const auto isAny = [&](std::initializer_list<const char *> patterns) {
    return llvm::any_of(
        patterns, [&](const char *pattern) { return matchesPattern(pattern, product.upper()); });
  };
  if (isAny({"*GEFORCE*", "*GT[X ]*", "*TITAN*", "*MX[0-9]*", "*RTX [2-5]0[5-9]0*"}))
    return Brand::GeForce;
  return isAny({"*RTX*", "*QUADRO*", "*T[4-6]00*", "*[TP][1-6]000*"}) ? Brand::Workstation
                                                                      : Brand::DataCentre;
}

bool compares(std::strong_ordering order, llvm::StringRef sign) {
  return (order == 0 && sign.contains('=') && sign != "!=") ||
         (order < 0 && sign.find_first_of("<!") == 0) ||
         (order > 0 && sign.find_first_of(">!") == 0);
}

bool holds(const Machine &machine, llvm::StringRef condition) {
  const llvm::StringRef key = condition.take_while(llvm::isAlpha);
  const llvm::StringRef sign = condition.substr(key.size()).take_until(llvm::isAlnum);
  const llvm::StringRef value = condition.substr(key.size() + sign.size());
  if (key == "brand") {
    const Brand brand = brandOf(machine);
    const bool isIt =
        (brand == Brand::DataCentre && llvm::is_contained({"tesla", "nvidia"}, value.lower())) ||
        (brand == Brand::GeForce &&
         llvm::is_contained({"geforce", "geforcertx", "titan", "titanrtx"}, value.lower())) ||
        (brand == Brand::Workstation &&
         llvm::is_contained({"quadro", "quadrortx", "nvidiartx"}, value.lower()));
    return brand == Brand::Unknown || isIt == (sign != "!=");
  }
  std::array<uint32_t, 3> numbers{};
  for (auto [text, number] : llvm::zip(llvm::to_vector(llvm::split(value, '.')), numbers))
    text.getAsInteger(10, number);
  if (key == "arch")
    return compares(machine.gpu.sm <=> numbers[0] * 10 + numbers[1], sign);
  if (!machine.driver)
    return true;
  if (key == "cuda")
    return compares(
        machine.driver->version[0] <=> driverOfCuda(numbers[0] * 10 + numbers[1]).version[0], sign);
  return key != "driver" ||
         compares(value.contains('.') ? machine.driver->version <=> numbers
                                      : machine.driver->version[0] <=> numbers[0],
                  sign);
}

} // namespace

Brand brandOf(const Machine &machine) {
  if (machine.product.empty())
    return llvm::is_contained({60U, 80U, 90U, 100U, 103U}, machine.gpu.sm) ? Brand::DataCentre
                                                                           : Brand::Unknown;
  Brand least = Brand::Unknown;
  for (const llvm::StringRef product : llvm::split(machine.product, ", "))
    least = std::max(least, brandOfProduct(product));
  return least;
}

bool meets(const Machine &machine, llvm::StringRef requirement) {
  llvm::SmallVector<llvm::StringRef> alternatives;
  llvm::SplitString(requirement, alternatives);
  return alternatives.empty() || llvm::any_of(alternatives, [&](llvm::StringRef conditions) {
           return llvm::all_of(llvm::split(conditions, ','), [&](llvm::StringRef condition) {
             return holds(machine, condition);
           });
         });
}

} // namespace kernlink::gpus
