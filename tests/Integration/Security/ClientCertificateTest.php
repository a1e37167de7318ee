<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Security;

use Cassandra;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\SSLOptions\Builder;
use Cassandra\Tests\Support\Certificates;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Relay;
use Closure;
use PHPUnit\Framework\TestCase;

/** The forms in which keys and certificates come, each shown to an OpenSSL that requires one. */
final class ClientCertificateTest extends TestCase
{
    private const PASSPHRASE = 'pass phrase é';

    private static ?Relay $relay = null;

    private static Certificates $client;

    public static function setUpBeforeClass(): void
    {
        $authority = Certificates::authority();
        self::$client = Certificates::issue('client', [], $authority, algorithm: Certificates::RSA);
        self::$relay = Relay::showing(Certificates::issue('db', Certificates::LOOPBACK, $authority), [
            'verify_peer' => true,
            'verify_peer_name' => false,
            'cafile' => $authority->certificate,
        ]);
    }

    public static function tearDownAfterClass(): void
    {
        self::$relay = null;
    }

    /**
     * @testWith ["RSA", "rsa_keygen_bits:2048"]
     *           ["EC", "ec_paramgen_curve:P-256"]
     *           ["EC", "ec_paramgen_curve:P-384"]
     *           ["ED25519", null]
     */
    public function testEachKindOfKeyIsAccepted(string $algorithm, ?string $option): void
    {
        $algorithm = ['-algorithm', $algorithm, ...($option === null ? [] : ['-pkeyopt', $option])];
        $own = Certificates::issue('client', ['extendedKeyUsage=clientAuth'], Certificates::authority(), 2, $algorithm);

        self::assertConnects(self::ssl()->withClientCert($own->certificate)->withPrivateKey($own->key, ''));
        if ($option !== null) {
            $traditional = Certificates::file(Certificates::openssl('pkey', '-in', $own->key, '-traditional'));
            self::assertConnects(self::ssl()->withClientCert($own->certificate)->withPrivateKey($traditional));
        }
    }

    /**
     * @testWith ["pkcs8 -topk8 -v2 aes-256-cbc"]
     *           ["pkcs8 -topk8 -v2 aes-128-cbc -v2prf hmacWithSHA1"]
     *           ["pkcs8 -topk8 -v2 des3"]
     *           ["pkcs8 -topk8 -scrypt -scrypt_N 16"]
     *           ["pkey -traditional -aes128"]
     *           ["pkey -traditional -aes192"]
     *           ["pkey -traditional -aes256"]
     *           ["pkey -traditional -des3"]
     */
    public function testAnEncryptedKeyNeedsItsPassphrase(string $command): void
    {
        $key = self::encryptedKey($command);
        $ssl = self::ssl()->withClientCert(self::$client->certificate);

        self::assertConnects($ssl->withPrivateKey($key, self::PASSPHRASE));
        foreach ([
            ['other', 'the passphrase is wrong'],
            ['',      'it is encrypted'],
            [null,    'it is encrypted'],
        ] as [$given, $problem]) {
            $build = $ssl->withPrivateKey($key, $given)->build(...);
            Expect::throws(InvalidArgumentException::class, "'{$key}': {$problem}", $build, 0x0300_0002);
        }
    }

    public function testAnObsoleteEncryptionIsNotTakenForAWrongPassphrase(): void
    {
        $key = self::encryptedKey('pkcs8 -topk8 -v1 PBE-SHA1-3DES');
        $ssl = self::ssl()->withClientCert(self::$client->certificate)->withPrivateKey($key, self::PASSPHRASE);

        Expect::throws(InvalidArgumentException::class, 'openssl pkey -aes256', $ssl->build(...), 0x0300_0002);
    }

    /** @dataProvider untidyForms */
    public function testFilesNeedNotBeTidy(Closure $change): void
    {
        $changed = static fn(string $path) => Certificates::file($change(file_get_contents($path)));

        self::assertConnects(
            Cassandra::ssl()
                ->withTrustedCerts($changed(Certificates::authority()->certificate))
                ->withClientCert($changed(self::$client->certificate))
                ->withPrivateKey($changed(self::encryptedKey('pkey -traditional -aes256')), self::PASSPHRASE),
        );
    }

    public static function untidyForms(): iterable
    {
        yield 'from Windows' => [static fn($pem) => "\u{FEFF}" . str_replace("\n", "\r\n", $pem)];
        yield 'with no last line end' => [trim(...)];
        yield 'among text' => [static fn($pem) => "Bag Attributes\n    friendlyName: caf\xE9\n\n{$pem}\nThe end"];
        yield 'indented and spaced' => [static fn($pem) => '  ' . str_replace("\n", " \n\n  ", $pem)];
        yield 'after its old self, commented out' => [
            static fn($pem) => '# ' . str_replace("\n", "\n# ", $pem) . "\n{$pem}",
        ];
    }

    public function testOneFileMayHoldTheKeyAndTheChainInAnyOrder(): void
    {
        $intermediate = Certificates::issue('Intermediate CA', Certificates::AUTHORITY, Certificates::authority());
        $own = Certificates::issue('client', ['extendedKeyUsage=clientAuth'], $intermediate);
        $all = Certificates::joined($intermediate->certificate, $own->key, $own->certificate);

        self::assertConnects(self::ssl()->withClientCert($all));
        self::assertConnects(self::ssl()->withPrivateKey($all));
        self::assertConnects(self::ssl()->withClientCert($all)->withPrivateKey($all));
    }

    public function testACertificateMayBeInBinaryForm(): void
    {
        $der = static fn($path) => Certificates::file(Certificates::openssl('x509', '-in', $path, '-outform', 'DER'));

        self::assertConnects(
            Cassandra::ssl()
                ->withTrustedCerts($der(Certificates::authority()->certificate))
                ->withClientCert($der(self::$client->certificate))
                ->withPrivateKey(self::$client->key),
        );
    }

    public function testAKeyThatIsReplacedBehindALinkIsPickedUpByTheNextBuild(): void
    {
        $stranger = Certificates::issue('stranger');
        $point = static fn(string $link, Certificates $own) => (
            unlink($link) && symlink(Certificates::joined($own->key, $own->certificate), $link)
        );
        $point($link = Certificates::file(''), $stranger);
        $ssl = self::ssl()->withClientCert($link);
        $connect = static fn() => self::assertConnects($ssl);
        Expect::throws(InvalidArgumentException::class, 'client certificate', $connect, 0x0300_0001);

        $point($link, self::$client);

        $connect();
    }

    private static function encryptedKey(string $command): string
    {
        $arguments = [...explode(' ', $command), '-in', self::$client->key, '-passout', 'pass:' . self::PASSPHRASE];

        return Certificates::file(Certificates::openssl(...$arguments));
    }

    private static function ssl(): Builder
    {
        return Cassandra::ssl()->withTrustedCerts(Certificates::authority()->certificate);
    }

    private static function assertConnects(Builder $ssl): void
    {
        $cluster = self::$relay
            ->redirect(Cassandra::cluster())
            ->withConnectTimeout(30)
            ->withSSL($ssl->build())
            ->build();

        self::assertSame(['key' => 'local'], $cluster->connect()->execute('SELECT key FROM system.local')->first());
    }
}
