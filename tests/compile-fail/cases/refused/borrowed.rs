fn main() {
    let _ = dunnage::Deserialiser::<16>::new(&[0; 4]).read::<&[u8]>();
}
