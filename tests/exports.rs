//! Files as database clients and spreadsheets write them.
