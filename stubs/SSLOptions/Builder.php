<?php

declare(strict_types=1);

namespace Cassandra\SSLOptions;

/**
 * Collects TLS settings. Each setter changes the builder and returns it, and throws `InvalidArgumentException` for a
 * file that cannot be read. Files are in PEM form.
 */
final class Builder
{
    /**
     * Trusts the certificates in these files instead of the system's roots: those of authorities, or the nodes' own.
     *
     * @param string $path
     * @param string ...$more
     * @return $this
     */
    public function withTrustedCerts($path, ...$more) {}

    /**
     * Chooses what is checked of a node's certificate: the chain and the name with `VERIFY_PEER_IDENTITY` (the
     * default, also for null), the chain with `VERIFY_PEER_CERT`, and nothing with `VERIFY_NONE`.
     *
     * @param int|null $flags
     * @return $this
     */
    public function withVerifyFlags($flags) {}

    /**
     * Sets the certificate that the client shows, with any intermediate ones. The file may hold the key too.
     *
     * @param string $path
     * @return $this
     */
    public function withClientCert(#[\SensitiveParameter] $path) {}

    /**
     * Sets the key of the client's certificate.
     *
     * @param string $path
     * @param string|null $passphrase for an encrypted key
     * @return $this
     */
    public function withPrivateKey(#[\SensitiveParameter] $path, #[\SensitiveParameter] $passphrase = null) {}

    /**
     * Loads the files as they are now.
     *
     * @return \Cassandra\SSLOptions
     * @throws \Cassandra\Exception\InvalidArgumentException for an unusable certificate (0x03000001) or key (0x03000002)
     */
    public function build() {}
}
