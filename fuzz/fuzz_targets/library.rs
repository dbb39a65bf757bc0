#![no_main]

dunnage_fuzz::fuzz!(LIBRARY);
