// The commit that this program was built from.
#pragma once

namespace slipstream::cli {

/// The result ends in "-dirty" if there were uncommitted changes. It is "unknown" outside a Git checkout.
const char* commit();

}  // namespace slipstream::cli
