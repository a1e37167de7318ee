<?php

declare(strict_types=1);

namespace Cassandra\Tests\Support;

/** Makes keys and certificates with the `openssl` command, in a directory that lasts as long as the process. */
final class Certificates
{
    public const AUTHORITY = ['basicConstraints=critical,CA:TRUE'];

    public const LOOPBACK = ['subjectAltName=IP:127.0.0.1'];

    public const RSA = ['-algorithm', 'RSA', '-pkeyopt', 'rsa_keygen_bits:2048'];

    private const ECDSA = ['-algorithm', 'EC', '-pkeyopt', 'ec_paramgen_curve:P-256'];

    private static ?string $directory = null;

    private function __construct(
        public readonly string $certificate,
        public readonly string $key,
    ) {}

    /** The authority that tests share. */
    public static function authority(): self
    {
        static $authority = null;

        return $authority ??= self::issue('Test CA', self::AUTHORITY);
    }

    /**
     * Without an issuer it is self-signed. Without extensions it is X.509 v1, up to OpenSSL 3.1.
     *
     * @param list<string> $extensions lines of OpenSSL's configuration
     */
    public static function issue(
        string $commonName,
        array $extensions = [],
        ?self $issuer = null,
        int $days = 2,
        array $algorithm = self::ECDSA,
    ): self {
        $key = self::file(self::openssl('genpkey', ...$algorithm));
        $request = self::file(self::openssl('req', '-new', '-key', $key, '-subj', "/CN={$commonName}"));
        $options = [
            ...['-req', '-in', $request, '-days', (string) $days, '-set_serial', (string) random_int(1, 1 << 30)],
            ...($issuer === null ? ['-signkey', $key] : ['-CA', $issuer->certificate, '-CAkey', $issuer->key]),
            ...($extensions === [] ? [] : ['-extfile', self::file(implode("\n", $extensions))]),
        ];

        return new self(self::file(self::openssl('x509', ...$options)), $key);
    }

    /** The same, with further certificates after its own. */
    public function followedBy(self ...$chain): self
    {
        return new self(self::joined($this->certificate, ...array_column($chain, 'certificate')), $this->key);
    }

    /** The options with which a bundled node shows this certificate. */
    public function nodeOptions(): array
    {
        return ['--tls-cert', $this->certificate, '--tls-key', $this->key];
    }

    public static function openssl(string ...$arguments): string
    {
        $process = Process::run(['openssl', ...$arguments]);

        return $process->status === 0 ? $process->stdout : $process->output();
    }

    /** A new file with the contents of these. */
    public static function joined(string ...$paths): string
    {
        return self::file(implode('', array_map(file_get_contents(...), $paths)));
    }

    /** A new file with these contents. */
    public static function file(string $contents): string
    {
        if (self::$directory === null) {
            mkdir(self::$directory = sys_get_temp_dir() . '/certificates-' . bin2hex(random_bytes(6)), 0o700);
            $owner = getmypid();
            register_shutdown_function(static fn() => $owner === getmypid() && self::removeAll());
        }
        $path = self::$directory . '/' . bin2hex(random_bytes(6)) . '.pem';
        file_put_contents($path, $contents);

        return $path;
    }

    private static function removeAll(): bool
    {
        array_map(unlink(...), glob(self::$directory . '/*'));

        return rmdir(self::$directory);
    }
}
