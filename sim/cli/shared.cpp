#include "sim/cli/shared.hpp"

#include "config/error.hpp"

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

io::Folder choose_folder(const io::Path& root, const io::Folder::Contents& contents) {
  io::Folder folder(root, contents);
  if (const std::vector<io::Path> files = folder.files_in_the_way(); !files.empty()) {
    throw config::InputError(
        files.front().string() +
        " is in the way, and Slipstream did not write it; move it, or choose another --out");
  }
  return folder;
}

io::Path output_root(const CaseOptions& options) {
  return options.folder.empty() ? "out" / options.case_file.stem() : options.folder;
}

io::Folder choose_run_folder(const RunOptions& options, const io::Folder::Contents& contents) {
  io::Folder folder = choose_folder(output_root(options), contents);
  if (!options.overwrite && !options.resume && folder.holds_a_run()) {
    throw config::InputError(
        folder.root().string() +
        " holds results; add --overwrite to replace them or --resume to go on, or choose another --out");
  }
  return folder;
}

std::vector<std::string> body_names(const engine::Case& setup) {
  std::vector<std::string> names;
  for (const engine::Survey::Body& body : setup.survey.bodies) names.push_back(body.name);
  return names;
}

void write_bodies(const io::Folder& folder, const engine::Case& setup) {
  for (const engine::Survey::Body& body : setup.survey.bodies) {
    io::make_folder(folder.body_file(body.name).parent_path());
    io::publish_mesh(folder.body_file(body.name), body.surface());
  }
}

}  // namespace slipstream::cli
