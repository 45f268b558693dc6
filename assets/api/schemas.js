// Reads the OpenAPI description's schemas: their types, their fields and examples.

const spec = await (await fetch("/openapi.json")).json();

const resolved = ({ $ref, ...own }) => ($ref ? { ...spec.components.schemas[$ref.split("/").pop()], ...own } : own);
const choicesOf = (schema) => schema.anyOf ?? schema.oneOf;
const isFile = (schema) => schema.format === "binary" || schema.contentMediaType === "application/octet-stream";

// Backticks mark code, as in Markdown.
const prose = (text = "") => text.split("`").map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));

function typeOf(given) {
  const schema = resolved(given);
  if (choicesOf(schema)) return [...new Set(choicesOf(schema).map(typeOf))].join(" or ");
  if (schema.enum || "const" in schema) return (schema.enum ?? [schema.const]).join(" | ");
  if (schema.type === "array") return `list of ${typeOf(schema.items ?? {})}`;
  return isFile(schema) ? "file" : schema.format ?? schema.type ?? "any";
}

function exampleOf(given) {
  const schema = resolved(given);
  const stated = schema.examples?.[0] ?? schema.const ?? schema.default ?? schema.enum?.[0];
  if (stated !== undefined) return stated;
  if (choicesOf(schema)) return exampleOf(choicesOf(schema)[0]);
  if (schema.type === "array") return (schema.prefixItems ?? [schema.items]).map(exampleOf);
  if (schema.format === "date-time") return "2027-01-01T12:00:00Z";
  const fields = Object.entries(schema.properties ?? {}).map(([name, each]) => [name, exampleOf(each)]);
  return { object: Object.fromEntries(fields), string: "text", boolean: false, null: null }[schema.type] ?? 0;
}

// Nested fields are named by their path.
function fieldsOf(given, prefix = "") {
  const schema = resolved(given);
  if (choicesOf(schema)) return choicesOf(schema).flatMap((each) => fieldsOf(each, prefix));
  if (schema.items) return fieldsOf(schema.items, prefix);
  return Object.entries(schema.properties ?? {}).flatMap(([name, each]) => [
    { name: prefix + name, schema: each, required: schema.required?.includes(name), description: each.description },
    ...fieldsOf(each, `${prefix}${name}.`),
  ]);
}

function fieldTable(fields) {
  const row = ({ name, schema, description }) =>
    element("tr", {}, element("th", { scope: "row" }, element("code", {}, name)), element("td", { className: "type" }, typeOf(schema)), element("td", {}, ...prose(description)));
  return fields.length ? element("table", {}, element("tbody", {}, ...fields.map(row))) : null;
}

const codeBlock = (value) => element("pre", { tabIndex: 0 }, typeof value === "string" ? value : JSON.stringify(value, null, 2));
