// A file is first only named to the server, in order with every other event. The server then asks for it.
const offeredFiles = [];

// Or a file that misses its card would replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());

function offerFile(holder, emit) {
  const [file] = holder.files;
  if (file) emit(file.name, file.size, offeredFiles.push(file) - 1);
  holder.value = ""; // so that the same file can be chosen again
}

function sendFile(number, address) {
  // The server knows whether it all arrived.
  return fetch(address, { method: "PUT", body: offeredFiles[number] }).then(() => null, () => null);
}
