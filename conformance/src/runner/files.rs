//! The JSON and JUnit files.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::results::{CaseResult, Counts, DeviceResults, Results, Verdict};
use crate::Args;

/// The files are created before the run, so that a bad path does not cost one.
pub struct Files {
    json: Option<Box<dyn Write>>,
    junit: Option<File>,
}

impl Files {
    pub fn create(args: &Args) -> Result<Self> {
        let create = |path: &PathBuf| {
            File::create(path).with_context(|| format!("cannot create {}", path.display()))
        };
        let json = |path| -> Result<Box<dyn Write>> {
            Ok(if args.has_json_on_stdout() {
                Box::new(io::stdout())
            } else {
                Box::new(create(path)?)
            })
        };
        Ok(Self {
            json: args.json.as_ref().map(json).transpose()?,
            junit: args.junit.as_ref().map(create).transpose()?,
        })
    }

    pub fn write(self, results: &Results) -> Result<()> {
        if let Some(mut file) = self.json {
            let json = serde_json::to_string_pretty(results)?;
            writeln!(file, "{json}").context("cannot write the JSON file")?;
        }
        if let Some(mut file) = self.junit {
            file.write_all(&junit(results)?).context("cannot write the JUnit file")?;
        }
        Ok(())
    }
}

type Xml = Writer<Vec<u8>>;

fn junit(results: &Results) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites").write_inner_content(|xml| {
        results.devices.iter().try_for_each(|device| test_suite(xml, device))
    })?;
    Ok(xml.into_inner())
}

fn test_suite(xml: &mut Xml, device: &DeviceResults) -> io::Result<()> {
    let counts = Counts::of(std::slice::from_ref(device));
    xml.create_element("testsuite")
        .with_attribute(("name", &*legal(&format!("{} {}", device.label, device.name))))
        .with_attribute(("tests", &*device.cases.len().to_string()))
        .with_attribute(("failures", &*counts.failed.to_string()))
        .with_attribute(("skipped", &*(counts.skipped + counts.known_failures).to_string()))
        .write_inner_content(|xml| {
            device.cases.iter().try_for_each(|case| test_case(xml, &device.label, case))
        })
        .map(drop)
}

fn test_case(xml: &mut Xml, label: &str, case: &CaseResult) -> io::Result<()> {
    let element = xml
        .create_element("testcase")
        .with_attribute(("classname", &*legal(label)))
        .with_attribute(("name", &*case.name))
        .with_attribute(("time", &*format!("{:.3}", case.seconds)));
    let tag = match case.verdict {
        Verdict::Passed => return element.write_empty().map(drop),
        Verdict::Failed => "failure",
        Verdict::Skipped | Verdict::KnownFailure => "skipped",
    };
    let details = |xml: &mut Xml| {
        xml.create_element(tag)
            .with_attribute(("message", &*legal(case.headline())))
            .write_text_content(BytesText::new(&legal(&format!(
                "{}\n{}",
                case.message, case.output
            ))))
            .map(drop)
    };
    element.write_inner_content(details).map(drop)
}

/// XML has no way to hold these characters, not even an escape.
fn legal(text: &str) -> String {
    let is_illegal = |c| matches!(c, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}');
    text.replace(is_illegal, "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_adapters_text_stays_text() {
        let hostile = "</failure>\"&\u{1b}";
        let (message, output) = (hostile.to_owned(), hostile.to_owned());
        let verdict = Verdict::Failed;
        let cases = vec![CaseResult { name: "a.b".into(), verdict, message, output, seconds: 0.0 }];
        let device = DeviceResults { name: hostile.into(), cases, ..Default::default() };
        let xml = String::from_utf8(junit(&Results::new(vec![device])).unwrap()).unwrap();
        assert_eq!(xml.matches("</failure>").count(), 1, "{xml}");
        assert_eq!(xml.matches("&lt;/failure&gt;&quot;&amp;\u{fffd}").count(), 4, "{xml}");
    }
}
