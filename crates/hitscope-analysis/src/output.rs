//! A report as text, CSV and HTML.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use hitscope_collide::Geometry;
use hitscope_core::Outputs;
use hitscope_lua::Replay;
use hitscope_overlay::{Mark, Style};
use hitscope_session::Progress;
use minijinja::{Environment, context};
use serde_json::json;

use crate::Report;
use crate::report::listed;

const MOST_PICTURES: usize = 60;

/// A spreadsheet runs a cell that starts like a formula.
pub(crate) fn as_text(cell: &str) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']) {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}

impl Report {
    pub fn summary(&self) -> String {
        let Self {
            frames,
            lag_frames,
            tests,
            hits,
            near_misses,
            ..
        } = self;
        let mut lines = vec![format!(
            "{frames} frames ({lag_frames} lag), {tests} tests, {hits} hits, {near_misses} near misses"
        )];
        lines.extend(self.findings.iter().map(|finding| {
            format!(
                "- {}: {} [frames {}]",
                finding.routine,
                finding.text,
                listed(finding.frames.iter().take(3))
            )
        }));
        lines.extend(self.findings.is_empty().then(|| "No findings.".to_owned()));
        lines
            .iter()
            .map(|line| line.replace(char::is_control, " ") + "\n")
            .collect()
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(["category", "routine", "finding", "frames"])?;
        for finding in &self.findings {
            let category = json!(finding.category);
            writer.write_record(
                [
                    category.as_str().unwrap_or(""),
                    &finding.routine,
                    &finding.text,
                    &listed(&finding.frames),
                ]
                .map(as_text),
            )?;
        }
        Ok(writer.into_inner()?)
    }

    pub fn to_html(&self) -> Result<String> {
        let pictures: Vec<_> = self.findings.iter().map(|finding| &finding.picture).collect();
        // The name's ending turns escaping on.
        Ok(Environment::new().render_named_str(
            "report.html",
            include_str!("../templates/report.html"),
            context! { report => self, pictures },
        )?)
    }
}

/// Gives findings a picture of their first frame, with the place marked.
pub fn illustrate(report: &mut Report, replay: &Replay, progress: &Progress) -> Result<()> {
    let mut findings: Vec<_> = report
        .findings
        .iter_mut()
        .take(MOST_PICTURES)
        .filter_map(|finding| Some((*finding.frames.first()?, finding)))
        .collect();
    findings.retain(|(frame, _)| replay.frames().contains(frame));
    findings.sort_by_key(|(frame, _)| *frame);
    let mut session = replay.session()?;
    progress.add_work(findings.last().map_or(0, |(frame, _)| *frame));
    for (frame, finding) in findings {
        // The picture trails the logic, by a frame or more.
        let shows = |session: &hitscope_lua::Session| {
            session
                .host()
                .recorder
                .scene
                .tests
                .iter()
                .any(|test| test.frame >= frame)
        };
        for _ in session.frame()..frame + 4 {
            if session.frame() > frame && shows(&session) {
                break;
            }
            session.set_outputs(if session.frame() >= frame {
                Outputs::PICTURE
            } else {
                Outputs::NONE
            });
            replay.run_frame(&mut session)?;
            progress.tick()?;
        }
        let mut canvas = session.render(Some(&Style::default()), 2);
        let ring = finding.focus.map(|focus| Mark::Shape {
            geometry: Geometry::Box(focus.grown(6)),
            outline: [0, 255, 200, 200],
            fill: [0; 4],
        });
        let caption = Mark::Text {
            at: [2, 229],
            text: format!("frame {frame}"),
            color: [0, 255, 200, 255],
            background: [0, 0, 0, 200],
        };
        canvas.draw(&ring.into_iter().chain([caption]).collect::<Vec<_>>(), 2);
        finding.picture = Some(BASE64_STANDARD.encode(canvas.to_png()));
    }
    Ok(())
}
