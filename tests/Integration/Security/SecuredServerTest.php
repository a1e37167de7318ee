<?php

declare(strict_types=1);

namespace Cassandra\Tests\Integration\Security;

use Cassandra;
use Cassandra\Exception\AuthenticationException;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\RuntimeException;
use Cassandra\Exception\UnauthorizedException;
use Cassandra\Tests\Support\Certificates;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use Cassandra\Tests\Support\SecuredServer;
use Cassandra\Tests\Support\SecuredTestCase;

/** @group secured */
final class SecuredServerTest extends SecuredTestCase
{
    private const BAD_CREDENTIALS = 0x0200_0100;

    /**
     * @testWith [3]
     *           [4]
     *           [5]
     */
    public function testAWrongOrMissingPasswordIsRefusedBesideAnOpenSession(int $version): void
    {
        $builder = self::builder()->withProtocolVersion($version);
        self::assertCount(1, $builder->build()->connect()->execute('SELECT key FROM system.local'));

        $wrong = $builder->withCredentials(SecuredServer::USER, 'other')->build();
        $cause = SecuredServer::get()->port . ': Provided username cassandra and/or password are incorrect';
        Expect::throws(AuthenticationException::class, $cause, $wrong->connect(...), self::BAD_CREDENTIALS);
        Expect::throws(AuthenticationException::class, $cause, $wrong->connectAsync()->get(...), self::BAD_CREDENTIALS);

        $missing = $builder->withCredentials(null, null)->build();
        Expect::throws(AuthenticationException::class, 'no credentials', $missing->connect(...), self::BAD_CREDENTIALS);
    }

    public function testSettingsOutliveTheValuesThatTheyWereGivenIn(): void
    {
        $server = SecuredServer::get();
        [$trusted, $client] = [Certificates::joined($server->trusted), Certificates::joined($server->client)];
        $builder = $server
            ->plainBuilder()
            ->withPersistentSessions(false)
            ->withCredentials(strrev(strrev(SecuredServer::USER)), strrev(strrev(SecuredServer::PASSWORD)))
            ->withDatacenterAwareRoundRobinLoadBalancingPolicy(strrev('1retnecatad'), 0, false)
            ->withSSL(
                Cassandra::ssl()->withTrustedCerts($trusted)->withClientCert($client)->withPrivateKey($client)->build(),
            );
        array_map(unlink(...), [$trusted, $client]);
        $reused = array_map(static fn($length) => str_repeat('x', $length % 16), range(0, 1000));

        self::assertCount(1, $builder->build()->connect()->execute('SELECT key FROM system.local'));
        unset($reused);
    }

    public function testEachUserHasItsOwnConnections(): void
    {
        self::needsRealCassandra('roles');
        [$role, $password] = [self::uniqueName(), 'päss:wörd "x"'];
        self::session()->execute("CREATE ROLE {$role} WITH LOGIN = true AND PASSWORD = '{$password}'");

        $session = self::builder()->withCredentials($role, $password)->build()->connect();

        $promote = static fn() => $session->execute("CREATE ROLE {$role}_admin WITH SUPERUSER = true");
        Expect::throws(UnauthorizedException::class, 'Only superusers', $promote);
    }

    public function testAClientWithoutTlsIsToldThatItMayBeRequired(): void
    {
        $cluster = SecuredServer::get()->plainBuilder()->build();

        Expect::throws(RuntimeException::class, 'perhaps it requires TLS', $cluster->connect(...), 0x0100_000A);
    }

    public function testAnUntrustedServerIsRefused(): void
    {
        $ssl = SecuredServer::get()->ssl()->withTrustedCerts(Certificates::authority()->certificate);

        foreach ([$ssl->build(), $ssl->withVerifyFlags(0)->withVerifyFlags(null)->build()] as $options) {
            $connect = self::builder()->withSSL($options)->build()->connect(...);
            Expect::throws(InvalidArgumentException::class, 'for "CN=localhost"', $connect, 0x0300_0004);
        }
    }

    public function testAMissingOrUnknownClientCertificateIsNamedAsTheCause(): void
    {
        $stranger = Certificates::issue('stranger', ['extendedKeyUsage=clientAuth']);
        $none = Cassandra::ssl()->withTrustedCerts(SecuredServer::get()->trusted);
        $unknown = (clone $none)->withClientCert($stranger->certificate)->withPrivateKey($stranger->key);

        foreach ([$none, $unknown] as $ssl) {
            $connect = self::builder()->withSSL($ssl->build())->build()->connect(...);
            Expect::throws(InvalidArgumentException::class, 'client certificate', $connect, 0x0300_0001);
        }
    }

    public function testSecretsAreInNoDumpTraceOrLog(): void
    {
        $server = SecuredServer::get();
        $encrypted = Certificates::openssl('pkey', '-in', $server->client, '-aes256', '-passout', 'pass:SECRET phrase');
        $table = self::keyspace() . '.' . self::createTable('k int PRIMARY KEY, v text');
        $environment = [
            'PORT' => (string) $server->port,
            'TRUSTED' => $server->trusted,
            'CLIENT' => $server->client,
            'KEY' => Certificates::file($encrypted),
            'TABLE' => $table,
        ];
        $ini = ['cassandra.log_level' => 'TRACE', 'zend.exception_ignore_args' => '0'];

        $process = Process::php(<<<'PHP'
            function show(mixed $value): void {
                var_dump($value, (array) $value);
                print_r($value);
                debug_zval_dump($value);
                echo @var_export($value, true), json_encode($value), $value instanceof Throwable ? $value : '';
                try { echo serialize($value); } catch (Exception) {}
            }
            function fails(Closure $call): void {
                try { $call(); } catch (Throwable $thrown) { show($thrown); echo "failed\n"; }
            }
            $ssl = Cassandra::ssl()->withTrustedCerts(getenv('TRUSTED'))->withClientCert(getenv('CLIENT'));
            $options = $ssl->withPrivateKey(getenv('KEY'), 'SECRET phrase')->build();
            $builder = Cassandra::cluster()->withPort(+getenv('PORT'))->withSSL($options)->withConnectTimeout(60);
            $builder->withRetryPolicy(new Cassandra\RetryPolicy\Logging(new Cassandra\RetryPolicy\DefaultPolicy()));
            $session = $builder->withCredentials('cassandra', 'cassandra')->build()->connect();
            $cluster = $builder->withCredentials('cassandra', 'SECRET word')->build();
            array_map(show(...), [$ssl, $options, $builder, $cluster, $cluster->connectAsync(), $session]);

            fails(static fn() => Cassandra::cluster()->withCredentials([], 'SECRET word'));
            fails(static fn() => Cassandra::cluster()->withCredentials('cassandra', 'SECRET word', 'surplus'));
            fails(static fn() => Cassandra::cluster()->withCredentials('cassandra', ['SECRET word']));
            fails(static fn() => Cassandra::ssl()->withPrivateKey('missing.pem', 'SECRET phrase'));
            fails(static fn() => Cassandra::ssl()->withPrivateKey(file_get_contents(getenv('KEY'))));
            fails(static fn() => (clone $GLOBALS['ssl'])->withPrivateKey(getenv('KEY'), 'SECRET slip')->build());
            fails(static fn() => $GLOBALS['cluster']->connect());

            // Nobody waits for these, so their failures go to the log.
            $table = getenv('TABLE');
            $session->executeAsync("INSERT INTO {$table} (k, v) VALUES (1, ?)", ['arguments' => ['SECRET value']]);
            $session->executeAsync("INSERT INTO {$table} (k) VALUES (?)", ['arguments' => ['SECRET value']]);
            $session->executeAsync("INSERT INTO {$table} (k) VALUES (?)", ['arguments' => [7654321098765]]);
            $session->executeAsync("INSERT INTO {$table} JSON ?", ['arguments' => ['{"k": "SECRET value"}']]);
            PHP, $ini, $environment);

        self::assertSame([0, 7], [$process->status, substr_count($process->stdout, "failed\n")], $process->stderr);
        self::assertStringContainsString('[DEBUG]', $process->stderr);
        self::assertGreaterThanOrEqual(3, substr_count($process->stderr, '[ERROR]'), $process->stderr);
        $keyLines = array_map(static fn($pem) => explode("\n", $pem)[1], [
            $encrypted,
            Certificates::openssl('pkey', '-in', $server->client),
        ]);
        foreach (['SECRET', bin2hex('SECRET'), '83, 69, 67', '7654321098765', ...$keyLines] as $secret) {
            self::assertStringNotContainsString($secret, $process->stdout . $process->stderr);
        }
    }
}
