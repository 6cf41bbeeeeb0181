//! First contact: families of keys, and the config file that `init` writes.
