//! One page that loads nothing. The inventory is in it as JSON, and `page/page.js` puts each value into the document as text.

use base64::Engine as _;
use serde::Serialize;
use sha2::{Digest as _, Sha256};

use crate::inventory::census::{Census, Totals};
use crate::inventory::concerns::{self, Concern};

const STYLE: &str = include_str!("page/page.css");
const SCRIPT: &str = include_str!("page/page.js");
const BODY: &str = include_str!("page/body.html");

#[derive(Serialize)]
struct Data<'a> {
    #[serde(flatten)]
    census: &'a Census,
    totals: Totals,
    concerns: Vec<Concern<'a>>,
}

pub(super) fn render(census: &Census) -> String {
    let data = serde_json::to_string(&Data { census, totals: census.totals(), concerns: concerns::of(census) })
        .unwrap_or_default();
    // Without a `<`, nothing in the data can end its element or open a comment.
    let data = data.replace('<', "\\u003c");
    // A browser hashes the text with plain line ends, whatever a checkout has made of ours.
    let [style, script] = [STYLE, SCRIPT].map(|text| text.replace('\r', ""));
    let [style_hash, script_hash] =
        [&style, &script].map(|text| base64::prelude::BASE64_STANDARD.encode(Sha256::digest(text)));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; \
         style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>Agent inventory</title>\n<style>{style}</style>\n</head>\n<body>\n{BODY}\
         <script id=\"data\" type=\"application/json\">{data}</script>\n<script type=\"module\">{script}</script>\n</body>\n</html>\n"
    )
}
