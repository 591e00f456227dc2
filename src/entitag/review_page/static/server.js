// Talking to the server. The token leaves the address at once. It is kept in the storage of this host and port, which
// the page's tabs share, so they all carry on once the address of a restarted server has been opened.

const query = new URLSearchParams(location.search);
let given = query.get("token");
query.delete("token");
history.replaceState(history.state, "", `?${query}`);

/** The reply to a request. A refusal is thrown, with the reply's status, which is 0 if there was none. */
export async function request(path, { headers, ...options } = {}) {
  const token = given ?? localStorage.getItem("token") ?? "";
  const response = await fetch(`/api/${path}`, { ...options, headers: { ...headers, Authorization: `Bearer ${encodeURIComponent(token)}` } })
    .catch(() => {
      throw Object.assign(new Error("The server does not answer. Start entitag review again, and open the address that it prints."), { status: 0 });
    });
  if (given && response.status !== 403) localStorage.setItem("token", given);
  const wasWrong = given && response.status === 403;
  given = null;
  if (wasWrong) return request(path, { headers, ...options }); // an old address, where the browser may know the new token
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server refused (${response.status}).`), { status: response.status });
}

export const get = async (path, query) => (await request(`${path}?${new URLSearchParams(query)}`)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
