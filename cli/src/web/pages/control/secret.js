// The secret that opens the node's socket. It arrives in the address, after the `#`.

const STORAGE_KEY = "padlink.secret";

let secret = "";

/**
 * Moves a secret from the address to this tab's storage, where a reload finds it and someone who
 * looks at the screen does not.
 */
export function takeSecret() {
  const given = location.hash.slice(1);
  try {
    if (given) {
      sessionStorage.setItem(STORAGE_KEY, given);
    }
    secret = sessionStorage.getItem(STORAGE_KEY) ?? "";
  } catch {
    // The browser forbids storage, so the secret lasts until the next reload.
    secret = given;
  }
  history.replaceState(history.state, "", location.pathname);
}

export function currentSecret() {
  return secret;
}
