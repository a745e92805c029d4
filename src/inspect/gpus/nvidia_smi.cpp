#include "inspect/gpus/nvidia_smi.h"

#include "inspect/gpus/driver_names.h"
#include "inspect/gpus/gpu_names.h"
#include "support/error.h"
#include "support/input_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Regex.h>

namespace kernlink::gpus {
namespace {

struct SmiReply {
  bool isSound;
  std::string text;
};

SmiReply askNvidiaSmi(llvm::StringRef program, llvm::ArrayRef<llvm::StringRef> arguments) {
  constexpr unsigned kTimeoutSeconds = 30;
  constexpr int kDamagedInfoRom = 14; // A warning, after a whole answer.
  llvm::SmallString<128> output;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("kernlink", "txt", output))
    return {false, "there is no temporary file for its answer: " + error.message()};
  const llvm::FileRemover remover(output);
  std::vector<llvm::StringRef> command{program};
  llvm::append_range(command, arguments);
  std::string failure;
  const int status = llvm::sys::ExecuteAndWait(program, command, std::nullopt,
                                               {llvm::StringRef(), output.str(), output.str()},
                                               kTimeoutSeconds, 0, &failure);
  return {status == 0 || status == kDamagedInfoRom, readFileOrNothing(output) + failure};
}

/// On Jetson and under forward compatibility, only nvidia-smi's heading gives the CUDA release.
std::optional<Driver> nvidiaDriverOf(llvm::StringRef number, llvm::StringRef heading) {
  static const llvm::Regex pattern("CUDA (UMD )?Version *: *([0-9]+\\.[0-9]+)");
  std::optional<Driver> driver =
      llvm::expectedToOptional(parseDriver(number, model::Vendor::Nvidia));
  llvm::SmallVector<llvm::StringRef> match;
  const std::optional<Driver> level =
      pattern.match(heading, &match)
          ? llvm::expectedToOptional(parseDriver(("cuda" + match[2]).str(), {}))
          : std::nullopt;
  if (driver && level)
    return withCudaLevel(*driver, *level, match[2]);
  return driver ? driver : level;
}

/// One line of the answer to a query.
struct SmiRow {
  llvm::StringRef capability, driver, uuid, memory, name;

  SmiRow(llvm::StringRef line, bool hasCapability) {
    const auto next = [&] { return std::exchange(line, line.split(',').second).split(',').first; };
    capability = hasCapability ? next().trim() : "";
    driver = next().trim();
    uuid = next().trim();
    memory = next().trim();
    name = line.trim();
  }

  std::pair<uint64_t, uint32_t> power(const model::Target &gpu) const {
    uint64_t mebibytes = 0;
    llvm::to_integer(memory.take_while(llvm::isDigit), mebibytes, 10);
    return {mebibytes, gpu.sm};
  }
};

llvm::Expected<model::Target> gpuOfRow(const SmiRow &row) {
  const auto [major, minor] = row.capability.split('.');
  if (const std::optional<model::Target> gpu = model::Target::parse(("sm_" + major + minor).str()))
    return *gpu;
  const auto named = llvm::expectedToOptional(parseGpus(row.name));
  if (!named || named->size() != 1)
    return fail("nvidia-smi gives no compute capability for '{0}', and the name is unknown; give "
                "the capability to --gpu",
                row.name);
  return named->front().gpu;
}

/// `nvidia-smi -L` has each card on a line, and its MIG instances on those after it.
void addMigInstances(llvm::StringRef listing, llvm::MutableArrayRef<LocalGpu> cards) {
  LocalGpu *card = cards.end();
  for (const llvm::StringRef line : llvm::split(listing, '\n')) {
    const llvm::StringRef uuid = line.split("(UUID: ").second.split(')').first;
    if (!uuid.starts_with("MIG-"))
      card = llvm::find_if(cards, [&](const LocalGpu &other) { return other.uuids[0] == uuid; });
    else if (card != cards.end())
      card->uuids.push_back(uuid.str());
  }
}

std::string onOneLine(llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::SplitString(text.take_front(500), lines, "\r\n");
  return lines.empty() ? "it gave no reason" : llvm::join(lines, "; ");
}

} // namespace

llvm::Expected<std::vector<LocalGpu>> nvidiaCards() {
  const llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("nvidia-smi");
  if (!program)
    return std::vector<LocalGpu>();
  const auto query = [&](const char *first) {
    return askNvidiaSmi(*program,
                        {format("--query-gpu={0}driver_version,uuid,memory.total,name", first),
                         "--format=csv,noheader"});
  };
  SmiReply reply = query("compute_cap,");
  // Driver 470 answers: Field "compute_cap" is not a valid field to query.
  const bool hasCapability = !llvm::StringRef(reply.text).contains("compute_cap");
  if (!hasCapability)
    reply = query("");
  if (!reply.isSound)
    return fail("nvidia-smi fails: {0}", onOneLine(reply.text));

  const std::string heading = askNvidiaSmi(*program, {}).text;
  // nvidia-smi lists cards by their PCI addresses. CUDA by default puts the fastest first, by a
  // measure that it does not publish. We take that to be the one with the most memory.
  const bool isByAddress = llvm::sys::Process::GetEnv("CUDA_DEVICE_ORDER") == "PCI_BUS_ID";
  std::vector<LocalGpu> cards;
  std::pair<uint64_t, uint32_t> mostPower;
  size_t fastest = 0;
  for (const llvm::StringRef line : llvm::split(reply.text, '\n')) {
    const SmiRow row(line, hasCapability);
    if (row.driver.empty() || line.starts_with("WARNING"))
      continue;
    KL_TRY(const model::Target gpu, gpuOfRow(row));
    if (!isByAddress && row.power(gpu) > mostPower) {
      mostPower = row.power(gpu);
      fastest = cards.size();
    }
    cards.push_back({{gpu, nvidiaDriverOf(row.driver, heading)}, {row.uuid.str()}});
  }
  if (fastest != 0)
    std::rotate(cards.begin(), cards.begin() + fastest, cards.begin() + fastest + 1);
  if (llvm::StringRef(std::getenv("CUDA_VISIBLE_DEVICES")).contains("MIG-"))
    addMigInstances(askNvidiaSmi(*program, {"-L"}).text, cards);
  return cards;
}

} // namespace kernlink::gpus
