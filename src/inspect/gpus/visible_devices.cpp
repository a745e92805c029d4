#include "inspect/gpus/visible_devices.h"

#include <llvm/ADT/StringExtras.h>

namespace kernlink::gpus {
namespace {

const LocalGpu *cardNamed(llvm::ArrayRef<LocalGpu> cards, llvm::StringRef item) {
  if (size_t index = 0; !item.consumeInteger(10, index))
    return index < cards.size() ? &cards[index] : nullptr;
  // Up to driver 460, a MIG instance is MIG-GPU-UUID/1/0.
  if (item.starts_with("MIG-GPU-"))
    item = item.split('-').second.split('/').first;
  const auto isIt = [&](const LocalGpu &card) {
    return llvm::any_of(card.uuids,
                        [&](llvm::StringRef uuid) { return uuid.starts_with_insensitive(item); });
  };
  return item.contains('-') && llvm::count_if(cards, isIt) == 1 ? llvm::find_if(cards, isIt)
                                                                : nullptr;
}

} // namespace

std::vector<LocalGpu> visibleCards(llvm::ArrayRef<LocalGpu> cards, llvm::StringRef list) {
  std::vector<LocalGpu> visible;
  for (const llvm::StringRef item : llvm::split(list, ',')) {
    const LocalGpu *card = cardNamed(cards, item.trim());
    if (!card)
      break;
    visible.push_back(*card);
  }
  return visible;
}

} // namespace kernlink::gpus
