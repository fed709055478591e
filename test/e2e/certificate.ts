import { generateKeyPairSync, sign, X509Certificate } from "node:crypto";

// Node reads certificates but cannot make one, and the tests need nothing but Node.

function der(tag: number, ...parts: Buffer[]) {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size =
    length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const hex = (digits: string) => Buffer.from(digits, "hex");
const sequence = (...parts: Buffer[]) => der(0x30, ...parts);
const time = (text: string) => der(0x18, Buffer.from(text));

/** A fresh certificate for 127.0.0.1 that is its own CA. */
export function selfSignedCertificate() {
  const { publicKey, privateKey } = generateKeyPairSync("ec", { namedCurve: "prime256v1" });
  const ecdsaWithSha256 = sequence(hex("06082a8648ce3d040302"));
  const commonName = sequence(
    der(0x31, sequence(hex("0603550403"), der(0x0c, Buffer.from("test")))),
  );
  const altName = sequence(hex("0603551d11"), der(0x04, sequence(der(0x87, hex("7f000001")))));
  const [version, serial] = [hex("a003020102"), hex("020101")];
  const validity = sequence(time("20000101000000Z"), time("99991231235959Z"));
  const signed = sequence(
    ...[version, serial, ecdsaWithSha256, commonName, validity, commonName],
    publicKey.export({ type: "spki", format: "der" }),
    der(0xa3, sequence(altName)),
  );
  const signature = der(0x03, hex("00"), sign("sha256", signed, privateKey));
  return {
    cert: new X509Certificate(sequence(signed, ecdsaWithSha256, signature)).toString(),
    key: privateKey.export({ type: "pkcs8", format: "pem" }),
  };
}
