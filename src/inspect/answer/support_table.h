// Trials -> the table of answers.
#pragma once

#include "inspect/answer/trial.h"

#include <map>

namespace kernlink::rules {

class SupportTable {
public:
  /// A machine gets its row even if no file is tried on it.
  void addRow(const gpus::Machine &machine) { rowFor(machine); }

  /// `known` is an obstacle for the whole file, which the trial does not show.
  void add(const Trial &trial, model::Obstacle known);

  /// For a file of which we know no target. It counts in every row that there is by now.
  void addUntried(const LinkedFile &file, model::Obstacle obstacle);

  std::vector<model::GpuSupport> finish();

private:
  struct Package {
    Tally tally;
    std::vector<size_t> files; ///< In the row.
    /// With their files. They become text only if the package's answer is partly.
    std::vector<std::tuple<size_t, const LinkedModule *, model::Name>> gaps;
  };
  struct Row {
    model::GpuSupport support;
    std::map<std::string, Package> packages = {};

    Package &addFile(const model::File &file, model::Answer answer, model::Obstacle obstacle);
    void settle(const Package &package);
  };

  Row &rowFor(const gpus::Machine &machine);

  std::map<std::pair<model::Target, model::Cpu>, Row> rows;
};

} // namespace kernlink::rules
