// The commit that this program was built from.
#pragma once

namespace slipstream::cli {

/// Ends in "-dirty" if files had been changed. It is "unknown" outside a Git checkout.
const char* commit();

}  // namespace slipstream::cli
