/* SPDX-License-Identifier: Apache-2.0 */
package io.hudinative.differential;

import java.util.Base64;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.crypto.KeyAccessDeniedException;
import org.apache.parquet.crypto.keytools.KmsClient;

/**
 * A key management service for tests. It wraps a key by XOR with its master key's name, and has no master key "secret"
 * for guests.
 */
public final class ExampleKms implements KmsClient {
    private String accessToken;

    @Override
    public void initialize(Configuration configuration, String instance, String url, String token) {
        accessToken = token;
    }

    @Override
    public String wrapKey(byte[] key, String masterKey) {
        return Base64.getEncoder().encodeToString(mask(key, masterKey));
    }

    @Override
    public byte[] unwrapKey(String wrapped, String masterKey) {
        if (masterKey.equals("secret") && accessToken.equals("guest")) {
            throw new KeyAccessDeniedException(masterKey);
        }
        return mask(Base64.getDecoder().decode(wrapped), masterKey);
    }

    private static byte[] mask(byte[] key, String masterKey) {
        byte[] masked = key.clone();
        for (int at = 0; at < masked.length; at++) {
            masked[at] ^= (byte) masterKey.charAt(at % masterKey.length());
        }
        return masked;
    }
}
