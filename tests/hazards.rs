//! Every writer, through every hazard.
