#[test]
fn scratch() {
    use std::io::Write;
    let Ok(path) = std::env::var("SCRATCH") else { return };
    let mut out = std::fs::File::create(format!("{path}.out")).unwrap();
    let (mut all, mut close, mut time) = (0, 0, std::time::Duration::ZERO);
    for line in std::fs::read_to_string(&path).unwrap().lines() {
        let v: serde_json::Value = serde_json::from_str(line).unwrap();
        let text = v["text"].as_str().unwrap();
        let t = std::time::Instant::now();
        let leads: Vec<_> = super::read_instructions(text).into_iter().chain(super::find_hidden_text(text)).collect();
        time += t.elapsed();
        all += text.len();
        if std::env::var("CUES").is_ok() {
            for b in super::block::blocks(text) {
                if !super::cue::cues(&text[b.range.clone()]).is_empty() {
                    close += b.range.len();
                }
            }
        }
        for l in leads {
            writeln!(
                out,
                "{}",
                serde_json::json!([
                    v["id"],
                    l.kind.id(),
                    format!("{:?}", l.severity),
                    &text[l.range.clone()],
                    &text[text.floor_char_boundary(l.range.start.saturating_sub(160))..l.range.start]
                ])
            )
            .unwrap();
        }
    }
    eprintln!("bytes {all} close {close} time {time:?}");
}
