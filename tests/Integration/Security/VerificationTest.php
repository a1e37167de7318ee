<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Security;

use Cassandra;
use Cassandra\Cluster\Builder;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\RuntimeException;
use Cassandra\Tests\Support\Certificates;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\Relay;
use Cassandra\Tests\Support\Server;
use PHPUnit\Framework\TestCase;

/** What the driver makes of each kind of certificate, which OpenSSL shows it. */
final class VerificationTest extends TestCase
{
    private const UNTRUSTED = 0x0300_0004;

    private const WRONG_NAME = 0x0300_0005;

    private Relay $relay;

    protected function tearDown(): void
    {
        unset($this->relay);
    }

    public function testAnotherAuthoritysCertificateIsRefusedUnlessNothingIsVerified(): void
    {
        $this->serve(Certificates::issue(
            'db',
            Certificates::LOOPBACK,
            Certificates::issue('Other CA', Certificates::AUTHORITY),
        ));

        $found = 'certificate for "CN=db", issued by "CN=Other CA", is not among the trusted certificates';
        foreach ([null, Cassandra::VERIFY_PEER_CERT, Cassandra::VERIFY_PEER_IDENTITY, 3] as $flags) {
            $this->assertRefused(self::UNTRUSTED, $found, $this->builder(flags: $flags));
        }
        $this->assertRefused(self::UNTRUSTED, 'withVerifyFlags(Cassandra::VERIFY_NONE)', $this->builder());
        self::assertConnects($this->builder(flags: Cassandra::VERIFY_NONE));
    }

    public function testAWrongNameIsRefusedUnlessOnlyTheChainIsVerified(): void
    {
        $this->serve(self::signed('db', ['subjectAltName=DNS:db.example,IP:10.0.0.1']));

        $found = 'names DNS:db.example and IP:10.0.0.1, but not IP:127.0.0.1';
        $this->assertRefused(self::WRONG_NAME, $found, $this->builder());
        $this->assertRefused(self::WRONG_NAME, $found, $this->builder(flags: Cassandra::VERIFY_PEER_IDENTITY));
        $this->assertRefused(
            self::WRONG_NAME,
            "{$found} or DNS:localhost",
            $this->builder()->withContactPoints('localhost'),
        );
        $this->assertRefused(self::WRONG_NAME, 'withVerifyFlags(Cassandra::VERIFY_PEER_CERT)', $this->builder());
        self::assertConnects($this->builder(flags: Cassandra::VERIFY_PEER_CERT));
    }

    public function testAHostNameAloneServesEveryNodeOfAClusterThatIsReachedByIt(): void
    {
        $this->serve(self::signed('db', ['subjectAltName=DNS:LocalHost']));

        $this->assertRefused(self::WRONG_NAME, 'names DNS:localhost, but not IP:127.0.0.1', $this->builder());
        self::assertConnects($this->builder()->withContactPoints('localhost'));
        // Here the node is reached by its address, as one is that discovery has found.
        self::assertConnects($this->builder()->withContactPoints('127.0.0.1', 'localhost')->withBlackListHosts('::1'));
    }

    public function testWithHostnameResolutionTheNodesOwnNameCounts(): void
    {
        $this->serve(self::signed('db', ['subjectAltName=DNS:' . gethostbyaddr('127.0.0.1')]));
        self::assertConnects($this->builder()->withHostnameResolution());

        $this->serve(self::signed('db', ['subjectAltName=DNS:db.example']));
        $this->assertRefused(
            self::WRONG_NAME,
            'but not IP:127.0.0.1 or DNS:',
            $this->builder()->withHostnameResolution(),
        );
    }

    public function testTheCommonNameCountsOnlyWithoutAlternativeNames(): void
    {
        $this->serve(self::signed('127.0.0.1', ['extendedKeyUsage=serverAuth']));
        self::assertConnects($this->builder());

        $this->serve(self::signed('localhost', ['extendedKeyUsage=serverAuth']));
        self::assertConnects($this->builder()->withContactPoints('localhost'));
        $this->assertRefused(self::WRONG_NAME, 'names DNS:localhost, but', $this->builder());

        $this->serve(self::signed('127.0.0.1', ['subjectAltName=DNS:db.example']));
        $this->assertRefused(self::WRONG_NAME, 'names DNS:db.example, but', $this->builder());

        $this->serve(self::signed('127.0.0.1', ['subjectAltName=email:admin@db.example']));
        $this->assertRefused(self::WRONG_NAME, 'names no host, but', $this->builder());
    }

    public function testACommonNameDoesNotEscapeAnAuthoritysConstraints(): void
    {
        $limited = self::signed('Limited CA', [...Certificates::AUTHORITY, 'nameConstraints=permitted;DNS:.example']);
        $this->serve(Certificates::issue('127.0.0.1', ['extendedKeyUsage=serverAuth'], $limited)->followedBy($limited));

        $this->assertRefused(self::UNTRUSTED, 'constraints', $this->builder());
        $this->assertRefused(self::UNTRUSTED, 'constraints', $this->builder($limited->certificate));
    }

    public function testTheAuthorityMayBeAnywhereInABundleAndSignThroughAnIntermediate(): void
    {
        $intermediate = self::signed('Intermediate CA', Certificates::AUTHORITY);
        $own = Certificates::issue('db', Certificates::LOOPBACK, $intermediate);
        $bundle = Certificates::issue('Other CA', Certificates::AUTHORITY)->followedBy(Certificates::authority());

        $this->serve($own->followedBy($intermediate));
        self::assertConnects($this->builder($bundle->certificate));

        $this->serve($own);
        $this->assertRefused(self::UNTRUSTED, 'issued by "CN=Intermediate CA"', $this->builder($bundle->certificate));
        $both = Cassandra::ssl()->withTrustedCerts($bundle->certificate, $intermediate->certificate);
        self::assertConnects($this->builder()->withSSL($both->build()));
    }

    /** @dataProvider selfSignedKinds */
    public function testASelfSignedCertificatePassesWhenItIsItselfTrusted(string $name, array $extensions): void
    {
        [$own, $twin] = [Certificates::issue($name, $extensions), Certificates::issue($name, $extensions)];
        $this->serve($own);

        self::assertConnects($this->builder($twin->followedBy($own)->certificate));
        $this->assertRefused(self::UNTRUSTED, "CN={$name}", $this->builder($twin->certificate));
    }

    public static function selfSignedKinds(): iterable
    {
        yield 'X.509 v1' => ['node1', []];
        yield 'as keytool makes it' => ['Unknown', ['subjectKeyIdentifier=hash']];
        yield 'as openssl req makes it' => ['node1', Certificates::AUTHORITY];
        yield 'with an address' => ['node1', [...Certificates::AUTHORITY, ...Certificates::LOOPBACK]];
    }

    public function testATrustedCertificateIsHeldToTheHostsThatItClaims(): void
    {
        $this->serve($own = Certificates::issue('db', ['subjectAltName=DNS:db.example']));

        $this->assertRefused(self::WRONG_NAME, 'names DNS:db.example', $this->builder($own->certificate));
    }

    public function testATrustedNodeCannotVouchForAnother(): void
    {
        $node = Certificates::issue('node1', ['basicConstraints=CA:FALSE']);
        $this->serve(Certificates::issue('db', Certificates::LOOPBACK, $node));

        $this->assertRefused(self::UNTRUSTED, 'no authority among them', $this->builder($node->certificate));
    }

    /**
     * @testWith ["STREAM_CRYPTO_METHOD_TLSv1_2_SERVER"]
     *           ["STREAM_CRYPTO_METHOD_TLSv1_3_SERVER"]
     */
    public function testAVersion1CertificateFromAnAuthorityIsCheckedLikeAnyOther(string $method): void
    {
        $authority = Certificates::issue('Test CA', Certificates::AUTHORITY, algorithm: Certificates::RSA);
        $own = Certificates::issue('localhost', [], $authority, algorithm: Certificates::RSA);
        if (openssl_x509_parse("file://{$own->certificate}")['version'] !== 0) {
            self::markTestSkipped('This OpenSSL makes no X.509 v1 certificates');
        }
        $this->serve($own, ['crypto_method' => constant($method)]);

        self::assertConnects($this->builder($authority->certificate)->withContactPoints('localhost'));
        $this->assertRefused(self::WRONG_NAME, 'names DNS:localhost', $this->builder($authority->certificate));
        $this->assertRefused(
            self::UNTRUSTED,
            'that name did not make',
            $this->builder()->withContactPoints('localhost'),
        );
    }

    public function testAnExpiredCertificateIsRefusedWithItsDate(): void
    {
        $this->serve($own = Certificates::issue('db', Certificates::LOOPBACK, Certificates::authority(), days: -1));

        $day = gmdate('Y-m-d', openssl_x509_parse("file://{$own->certificate}")['validTo_time_t']);
        $this->assertRefused(self::UNTRUSTED, "expired on {$day}", $this->builder());
        $this->assertRefused(self::UNTRUSTED, "expired on {$day}", $this->builder($own->certificate));
    }

    public function testAClientsCertificateDoesNotServeANode(): void
    {
        $this->serve(self::signed('db', [...Certificates::LOOPBACK, 'extendedKeyUsage=clientAuth']));

        $this->assertRefused(self::UNTRUSTED, 'lacks serverAuth', $this->builder());
    }

    public function testTheHostNameIsIndicatedToTheServer(): void
    {
        $named = self::signed('db', ['subjectAltName=DNS:localhost']);
        $certificates = ['localhost' => ['local_cert' => $named->certificate, 'local_pk' => $named->key]];
        $this->serve(Certificates::issue('fallback', Certificates::LOOPBACK), ['SNI_server_certs' => $certificates]);

        $this->assertRefused(self::UNTRUSTED, 'CN=fallback', $this->builder());
        self::assertConnects($this->builder()->withContactPoints('localhost'));
    }

    public function testTheSystemsRootsAreTrustedUnlessOthersAreGiven(): void
    {
        $this->serve(self::signed('db', Certificates::LOOPBACK));
        $other = Certificates::issue('Other CA', Certificates::AUTHORITY)->certificate;
        $connect = fn(string $roots, string $settings = '') => Process::php(
            "try {
                \$ssl = Cassandra::ssl(){$settings}->build();
                Cassandra::cluster()->withPort({$this->relay->port})->withSSL(\$ssl)->withConnectTimeout(30)->build()->connect();
                echo 'connected';
            } catch (Cassandra\\Exception \$e) { echo \$e->getMessage(); }",
            environment: ['SSL_CERT_FILE' => $roots, 'SSL_CERT_DIR' => ''],
        )->output();
        $ours = Certificates::authority()->certificate;

        self::assertSame('connected', $connect($ours));
        self::assertSame('connected', $connect($ours, '->withVerifyFlags(Cassandra::VERIFY_PEER_CERT)'));
        self::assertStringContainsString("not among the system's root certificates", $connect($other));
        self::assertStringContainsString('not among the trusted', $connect($ours, "->withTrustedCerts('{$other}')"));
        self::assertStringContainsString('the system has none', $connect(Certificates::file('')));
    }

    public function testEachContactPointsCauseIsReported(): void
    {
        $this->serve(self::signed('db', ['subjectAltName=DNS:db.example']));
        $stranger = Relay::showing(Certificates::issue('stranger', Certificates::LOOPBACK));
        $builder = $this->builder()->withContactPoints("127.0.0.1:{$this->relay->port}", "127.0.0.1:{$stranger->port}");

        $message = Expect::throws(InvalidArgumentException::class, '', $builder->build()->connect(...))->getMessage();

        self::assertStringContainsString("{$this->relay->port}: its TLS certificate names DNS:db.example", $message);
        self::assertStringContainsString("{$stranger->port}: its TLS certificate for \"CN=stranger\"", $message);
    }

    public function testAServerWithOnlyOldCiphersIsNamedAsSuch(): void
    {
        $old = ['crypto_method' => STREAM_CRYPTO_METHOD_TLSv1_2_SERVER, 'ciphers' => 'ECDHE-ECDSA-AES128-SHA'];
        $this->serve(self::signed('db', Certificates::LOOPBACK), $old);

        Expect::throws(RuntimeException::class, 'AES-GCM or ChaCha20', $this->builder()->build()->connect(...));
    }

    public function testAnOpenPlainSessionIsNotReusedWhenTlsIsAskedFor(): void
    {
        self::assertConnects($builder = Server::get()->builder()->withConnectTimeout(30));
        $builder->withSSL(Cassandra::ssl()->withVerifyFlags(Cassandra::VERIFY_NONE)->build());

        Expect::throws(RuntimeException::class, 'TLS', $builder->build()->connect(...), 0x0100_000A);
    }

    public function testSessionsAreSharedByTheContentsOfTheFiles(): void
    {
        $this->serve(self::signed('db', Certificates::LOOPBACK));
        $connect = fn(string $trusted) => $this->builder($trusted)->withPersistentSessions();
        self::assertConnects($connect($file = Certificates::joined(Certificates::authority()->certificate)));
        $connections = count($this->relay->traffic());

        self::assertConnects($connect(Certificates::joined($file)));
        self::assertCount($connections, $this->relay->traffic());

        copy(Certificates::issue('Other CA', Certificates::AUTHORITY)->certificate, $file);
        $this->assertRefused(self::UNTRUSTED, 'not among the trusted', $connect($file));
    }

    private static function signed(string $commonName, array $extensions): Certificates
    {
        return Certificates::issue($commonName, $extensions, Certificates::authority());
    }

    private static function assertConnects(Builder $builder): void
    {
        self::assertSame(
            ['key' => 'local'],
            $builder->build()->connect()->execute('SELECT key FROM system.local')->first(),
        );
    }

    private function serve(Certificates $own, array $ssl = []): void
    {
        $this->relay = Relay::showing($own, $ssl);
    }

    private function builder(?string $trusted = null, ?int $flags = null): Builder
    {
        $ssl = Cassandra::ssl()->withTrustedCerts($trusted ?? Certificates::authority()->certificate);
        if ($flags !== null) {
            $ssl->withVerifyFlags($flags);
        }

        return $this->relay->redirect(Cassandra::cluster())->withConnectTimeout(30)->withSSL($ssl->build());
    }

    /** Also asserts that no request, and so no password, reached the server. */
    private function assertRefused(int $code, string $message, Builder $builder): void
    {
        $connections = count($this->relay->traffic());
        Expect::throws(InvalidArgumentException::class, $message, $builder->build()->connect(...), $code);
        self::assertCount($connections, $this->relay->traffic());
    }
}
