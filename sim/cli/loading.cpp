#include "sim/cli/loading.hpp"

namespace slipstream::cli {

engine::Case load_case(const CaseOptions& options) {
  return load_case(options, config::Document::read(options.case_file));
}

config::Document open_document(const CaseOptions& options, std::string_view text) {
  config::Document document(text, options.case_file);
  for (const std::string& assignment : options.overrides) document.set(assignment);
  return document;
}

engine::Case load_case(const CaseOptions& options, std::string_view text) {
  return engine::read_case(open_document(options, text), options.models);
}

}  // namespace slipstream::cli
