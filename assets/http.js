// Calls the server's JSON routes. A failure throws an error whose message can be shown as it is.

async function request(path, { method = "GET", query = {}, body, ...options } = {}) {
  const sent = body && { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const given = Object.entries(query).filter(([, value]) => value !== null && value !== undefined);
  const failed = (message, status) => Object.assign(new Error(message), { status });
  const reply = await fetch(`/api/${path}?${new URLSearchParams(given)}`, { method, ...sent, ...options }).catch(() => {
    throw failed("The server did not answer.", 0);
  });
  if (reply.ok) return reply.json();
  if (reply.status === 401) throw failed("You are signed out. Reload the page to sign in.", 401);
  const { detail } = await reply.json().catch(() => ({}));
  throw failed(typeof detail === "string" ? detail : detail?.[0]?.msg ?? `The server failed (${reply.status}).`, reply.status);
}

const documentAddress = (id, taxonomy) => `/document?${new URLSearchParams({ id, taxonomy: taxonomy.name })}`;

// Streamlit follows the browser's history. Its own way to change pages leaves stray entries there.
function visit(page, query) {
  history.pushState(null, "", `/${page}?${new URLSearchParams(query)}`);
  dispatchEvent(new PopStateEvent("popstate"));
}
