// What the commands that take a case have in common.
#pragma once

#include "io/folder.hpp"
#include "sim/cli/commands.hpp"

namespace slipstream::cli {

/// With the overrides.
config::Document open_document(const CaseOptions& options, std::string_view text);

/// It is not prepared yet.
engine::Case load_case(const CaseOptions& options);
engine::Case load_case(const CaseOptions& options, std::string_view text);

/// Throws InputError if another's files are in the way.
io::Folder choose_folder(const io::Path& root, const io::Folder::Contents& contents);

io::Path output_root(const CaseOptions& options);
/// Also refuses earlier results, unless they may be overwritten or resumed.
io::Folder choose_run_folder(const RunOptions& options, const io::Folder::Contents& contents);

/// Of a prepared case.
std::vector<std::string> body_names(const engine::Case& setup);
void write_bodies(const io::Folder& folder, const engine::Case& setup);

}  // namespace slipstream::cli
