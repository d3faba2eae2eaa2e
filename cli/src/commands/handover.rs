//! `share`, `use` and `up`: run the node, or give their request to the one that is running.

use std::process::ExitCode;

use anyhow::ensure;

use super::{pair, web};
use crate::control::{Client, Request, Response, unexpected_response};
use crate::daemon;
use crate::home::{Home, Role, SettingValues, Settings};
use crate::output::print;

pub(super) async fn run(home: &Home, role: Role, args: &daemon::Args) -> anyhow::Result<ExitCode> {
    args.check_role(role);
    if args.may_be_handed_over()
        && let Ok(Some(client)) = Client::find(home).await
    {
        return hand_over(client, role.or_setting(home.settings()?.role), args).await;
    }
    daemon::run(home, role, args).await
}

async fn hand_over(
    mut client: Client,
    role: Role,
    args: &daemon::Args,
) -> anyhow::Result<ExitCode> {
    let status = client.status().await?;
    ensure!(
        status.role.is_some(),
        "an older padlink is already running here. Run `padlink stop`, and try again"
    );
    let in_force = configure(&mut client, SettingValues::new()).await?;
    let changes = args.changes_to(role, Settings::default().with(&in_force)?)?;
    configure(&mut client, changes).await?;
    let done = format!(
        "padlink was already running, so it has taken this request: it now {}.\nThat lasts until it \
         stops. `padlink watch` shows what it is doing.\n",
        role.describe()
    );
    print(done.as_bytes())?;
    if args.web.is_some() {
        print(web::ask_for_link(&mut client, false).await?.to_text(true).as_bytes())?;
    }

    let peer = args.peer();
    let asks_for_someone = peer.is_some() || args.internet || args.pair || args.web.is_some();
    let awaits_someone = asks_for_someone || status.peers.is_empty();
    if !awaits_someone {
        return Ok(ExitCode::SUCCESS);
    }
    pair::for_handover(client, peer, args.internet, args.web.is_some()).await
}

/// Returns every setting as it then is.
async fn configure(client: &mut Client, settings: SettingValues) -> anyhow::Result<SettingValues> {
    match client.request(&Request::Configure { settings }).await? {
        Response::Settings { settings, .. } => Ok(settings),
        _ => unexpected_response(),
    }
}
