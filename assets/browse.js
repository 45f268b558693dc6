// The Taxonomy page's tree, which has no tick boxes.

export default function ({ parentElement, data }) {
  const root = parentElement.querySelector(".root");
  const key = JSON.stringify(data);
  if (root.dataset.key === key) return;
  root.dataset.key = key;
  Concepts.load(data).then(
    (concepts) => root.dataset.key === key && root.replaceChildren(new Tree(concepts).element),
    (error) => root.replaceChildren(`The taxonomy could not be loaded: ${error.message}`),
  );
}
