fn main(i: u32) {
    sum_set(i, max(a(i) + b(i), 0.0));
}
