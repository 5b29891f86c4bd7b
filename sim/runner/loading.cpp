#include "sim/runner/loading.hpp"

#include "config/error.hpp"

namespace slipstream::runner {

engine::RunSetup load_case(const CaseOptions& options) {
  return load_case(options, config::Document::read(options.case_file));
}

config::Document open_document(const CaseOptions& options, std::string_view text) {
  config::Document document(text, options.case_file);
  for (const std::string& assignment : options.overrides) document.set(assignment);
  return document;
}

engine::RunSetup load_case(const CaseOptions& options, std::string_view text) {
  return engine::RunSetup(engine::read_case(open_document(options, text), options.models));
}

void require_same_on_all_ranks(io::Communicator& comm, const std::string& input) {
  if (comm.all_gather_unique({std::to_string(std::hash<std::string>()(input))}).size() > 1)
    throw config::InputError(
        "the ranks were given different cases or flags; all ranks of a launch share one run");
}

}  // namespace slipstream::runner
