const PIXELS_PER_POINT = 4;

async function asPng(url, box) {
  const image = new Image();
  image.src = url;
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = box.width * PIXELS_PER_POINT;
  canvas.height = box.height * PIXELS_PER_POINT;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

async function save(button) {
  const figure = button.closest("figure");
  const svg = figure.querySelector("svg");
  const url = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
  const link = document.createElement("a");
  link.href = button.value === "png" ? await asPng(url, svg.viewBox.baseVal) : url;
  link.download = figure.dataset.name + "." + button.value;
  link.click();
}

for (const button of document.querySelectorAll(".save button")) {
  button.addEventListener("click", () => save(button));
}
