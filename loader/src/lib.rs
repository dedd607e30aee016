//! The loader: adapter discovery, the device selector and layers.
