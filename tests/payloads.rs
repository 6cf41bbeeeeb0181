//! Values in the application's own format: templates, learning, and comparing.
