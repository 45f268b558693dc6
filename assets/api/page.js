// Lists the operations of the OpenAPI description. Each is drawn when it is first opened.

document.documentElement.style.colorScheme = { '"Light"': "light", '"Dark"': "dark" }[localStorage.getItem("stActiveTheme-/-v2")] ?? "";

function replies(operation) {
  const [[status, success], ...failures] = Object.entries(operation.responses);
  const schema = success.content?.["application/json"]?.schema;
  const failure = ([code, { description }]) => element("tr", {}, element("th", { scope: "row" }, code), element("td", {}, description));
  return [
    element("h3", {}, `Reply: ${status}`),
    ...(schema ? [fieldTable(fieldsOf(schema)), codeBlock(exampleOf(schema))] : [element("p", {}, success.content ? "A file." : "It has no body.")]),
    element("h3", {}, "Errors"),
    element("table", {}, element("tbody", {}, ...failures.map(failure))),
  ];
}

function entry({ method, path, operation }) {
  const heading = element("summary", {}, element("b", { className: method.toLowerCase() }, method), element("code", {}, path), element("span", {}, operation.summary));
  const details = element("details", { id: operation.operationId }, heading);
  const paragraphs = (operation.description ?? "").split("\n\n").map((text) => element("p", {}, ...prose(text)));
  const draw = () => details.append(element("div", {}, ...paragraphs, callForm(method, path, operation), ...replies(operation)));
  details.addEventListener("toggle", draw, { once: true });
  return details;
}

const operations = Object.entries(spec.paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, operation]) => ({ method: method.toUpperCase(), path, operation })),
);
const main = document.querySelector("main");
main.append(
  element("p", {}, ...prose(spec.info.description)),
  element("p", {}, "Open a route to try it: the call is real, and made as you. Programs can read ", element("a", { href: "/openapi.json" }, "openapi.json"), "."),
);
for (const { name, description } of spec.tags) {
  const own = operations.filter(({ operation }) => operation.tags.includes(name));
  document.querySelector("nav").append(element("a", { href: `#${name}` }, name));
  main.append(element("h2", { id: name }, name), element("p", { className: "about" }, description), ...own.map(entry));
}
