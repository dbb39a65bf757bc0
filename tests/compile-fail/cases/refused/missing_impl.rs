type Count = usize;

fn main() {
    let _ = dunnage::to_vec::<dunnage::rules::Natural>(&Count::MAX);
}
