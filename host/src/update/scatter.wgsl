// `script` starts with a pair for each item: where a byte goes in `words`, and where it is in `script`.
fn main(item: u32) {
    let to = script[2u * item];
    let at = script[2u * item + 1u];
    let byte = extractBits(script[at / 4u], 8u * (at % 4u), 8u);
    let shift = 8u * (to % 4u);
    atomicAnd(&words[to / 4u], ~(0xFFu << shift));
    atomicOr(&words[to / 4u], byte << shift);
}
