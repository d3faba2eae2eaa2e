//! The memory that decoding takes. It is apart from the timings, which counting would slow.

mod frames;

fn main() {
    println!("| Bytes | Peak memory, for each byte |\n|--:|--:|");
    for bytes in frames::worst_cases() {
        let peak_bytes = allocation_counter::measure(|| drop(frames::decode(&bytes))).bytes_max;
        println!("| {} | {:.2} |", bytes.len(), peak_bytes as f64 / bytes.len() as f64);
    }
}
