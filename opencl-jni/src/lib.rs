//! libtornado-opencl.

bridge::export_on_load!();
