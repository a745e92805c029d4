// Trials -> the table of answers.
#pragma once

#include "inspect/answer/packages.h"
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
  struct Row {
    model::GpuSupport support;
    std::vector<FileTrial> trials = {}; ///< One for each of its files.

    model::FileAnswer &addFile(const model::File &file, model::Answer answer,
                               model::Obstacle obstacle);
  };

  Row &rowFor(const gpus::Machine &machine);

  std::map<std::tuple<model::Target, model::Cpu, std::optional<model::Driver>>, Row> rows;
};

} // namespace kernlink::rules
