// The form that tries an operation, with the sign-in of this browser.

const SHOWN_CHARACTERS = 200_000;
const taxonomies = (await (await fetch("/api/taxonomies")).json()).items ?? [];

function controlFor({ name, schema: given, required, in: place }) {
  const schema = resolved(given);
  const options = schema.type === "boolean" ? ["true", "false"] : schema.enum;
  const namesTaxonomy = name === "taxonomy" || (place === "path" && schema.examples?.[0] === "subjects");
  const listed = namesTaxonomy && taxonomies.length ? taxonomies.map((each) => each.name) : options;
  if (listed) {
    const blank = required || namesTaxonomy ? null : element("option", { value: "" }, schema.default === undefined ? "" : `(${schema.default})`);
    return element("select", {}, blank, ...listed.map((each) => element("option", {}, each)));
  }
  if (isFile(schema.items ?? schema)) return element("input", { type: "file", required });
  return element("input", { required, value: (required && schema.examples?.[0]) || "", placeholder: schema.default ?? "" });
}

function inputRow(parameter) {
  parameter.control = controlFor(parameter);
  const name = element("span", {}, element("code", {}, parameter.name), parameter.required && element("small", {}, " required"));
  return element("label", {}, name, parameter.control, element("span", { className: "about" }, ...prose(parameter.description)));
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function requestFor(method, path, parameters, mediaType, json) {
  const valueOf = ({ control }) => (control.files ? control.files[0] : control.value);
  const given = (place) => parameters.filter((each) => each.in === place && valueOf(each)).map((each) => [each.name, valueOf(each)]);
  const query = String(new URLSearchParams(given("query")));
  const address = given("path").reduce((text, [name, value]) => text.replace(`{${name}}`, encodeURIComponent(value)), path) + (query && `?${query}`);
  const options = { method };
  const words = [`curl -X ${method}`, '-H "Authorization: Bearer $TOKEN"'];
  if (json) {
    Object.assign(options, { body: json.value, headers: { "Content-Type": mediaType } });
    words.push(`--json ${quoted(json.value)}`);
  } else if (mediaType) {
    const multipart = mediaType.startsWith("multipart");
    options.body = multipart ? new FormData() : new URLSearchParams();
    for (const [name, value] of given("form")) {
      options.body.append(name, value);
      words.push(value.name ? `-F ${quoted(`${name}=@${value.name}`)}` : `${multipart ? "--form-string" : "--data-urlencode"} ${quoted(`${name}=${value}`)}`);
    }
  }
  return { address, options, command: [...words, quoted(location.origin + address)].join(" \\\n  ") };
}

async function shownReply(reply) {
  const status = element("p", { className: reply.ok ? "status" : "status failed" }, `${reply.status} ${reply.statusText}`);
  if (reply.status === 204) return [status];
  const disposition = reply.headers.get("Content-Disposition");
  if (!disposition && reply.headers.get("Content-Type")?.includes("json")) {
    return [status, codeBlock(JSON.stringify(await reply.json(), null, 2).slice(0, SHOWN_CHARACTERS))];
  }
  const download = decodeURIComponent(disposition?.match(/filename\*?=(?:utf-8''|")([^"]*)/i)?.[1] ?? "reply");
  const file = new Blob([await reply.blob()], { type: "application/octet-stream" });
  return [status, element("a", { href: URL.createObjectURL(file), download }, `Save ${download}`)];
}

function callForm(method, path, operation) {
  const [mediaType, { schema } = {}] = Object.entries(operation.requestBody?.content ?? {})[0] ?? [];
  const example = mediaType === "application/json" && JSON.stringify(exampleOf(schema), null, 2);
  const json = example && element("textarea", { ariaLabel: "JSON body", spellcheck: false, value: example, rows: example.split("\n").length });
  const formFields = schema && !json ? fieldsOf(schema).map((each) => ({ ...each, in: "form" })) : [];
  const parameters = [...(operation.parameters ?? []), ...formFields].sort((a, b) => !a.required - !b.required);
  const result = element("div", { role: "status" });
  const body = json ? [element("h3", {}, "JSON body"), fieldTable(fieldsOf(schema)), json] : [];
  const form = element("form", {}, ...parameters.map(inputRow), ...body, element("button", {}, "Send"), result);
  form.onsubmit = async (event) => {
    event.preventDefault();
    const { address, options, command } = requestFor(method, path, parameters, mediaType, json);
    result.replaceChildren(codeBlock(command), "Waiting…");
    const shown = await fetch(address, options).then(shownReply).catch(() => ["The server did not answer."]);
    result.replaceChildren(codeBlock(command), ...shown);
  };
  return form;
}
