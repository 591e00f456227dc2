// Talking to the server.

/** The reply to a request. A refusal is thrown, with the reply's status. */
export async function request(path, options) {
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The server does not answer. Start entitag review again, then carry on here.");
  });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail ?? `The server refused (${response.status}).`), { status: response.status });
}

export const get = async (path, query) => (await request(`${path}?${new URLSearchParams(query)}`)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
