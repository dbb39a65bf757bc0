fn main(i: u32) {
    sum_set(i, a(i) + b(i));
}
