// The halves of the 64-bit word that holds byte `at`.
fn LOAD_PAIR(at: u32) -> vec2u {
    return dunnage_split2(PAIR_AT);
}

// The 32-bit word that holds byte `at`.
fn LOAD_WORD(at: u32) -> u32 {
    return WORD_AT;
}

// That word, shifted so that byte `at` is lowest.
fn LOAD_BITS(at: u32) -> u32 {
    return LOAD_WORD(at) >> ((at & 3u) * 8u);
}

// Changes only the bits under `mask`, so neighbours may write the rest of the word meanwhile.
fn STORE_BITS(at: u32, mask: u32, bits: u32) {
    let shift = (at & 3u) * 8u;
    atomicAnd(&WORDS[at >> 2u], ~(mask << shift));
    atomicOr(&WORDS[at >> 2u], bits << shift);
}
