//! Asks the system to hurry the link's datagrams, where their own mark is not enough.

use padlink_link::Node;
use padlink_net::Inbox;

/// It never ends.
pub(super) async fn follow_links(node: &Node, inbox: &Inbox) {
    cfg_select! {
        windows => {
            const POLL: std::time::Duration = std::time::Duration::from_secs(2);
            let mut flows = padlink_hw::system::VoiceFlows::open(inbox.socket());
            let mut streaming = None;
            loop {
                let links = Vec::from_iter(node.status().peers.into_iter().filter_map(|it| it.link));
                if let Some(flows) = &mut flows {
                    flows.set_peers(&Vec::from_iter(links.iter().filter_map(|link| link.address)));
                }
                // The Wi-Fi service can be slow to answer.
                let renew = move || padlink_hw::system::WifiStreaming::renew(streaming);
                streaming = match links[..] {
                    [] => None,
                    _ => tokio::task::spawn_blocking(renew).await.unwrap_or_default(),
                };
                tokio::time::sleep(POLL).await;
            }
        }
        _ => {
            let _ = (node, inbox);
            #[cfg(target_os = "macos")]
            padlink_hw::system::mark_as_voice(inbox.socket());
            std::future::pending().await
        }
    }
}
