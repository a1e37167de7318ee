<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Session;

use Cassandra;
use Cassandra\BatchStatement;
use Cassandra\Cluster\Builder;
use Cassandra\DefaultSession;
use Cassandra\Exception\InvalidArgumentException;
use Cassandra\Exception\LogicException;
use Cassandra\ExecutionOptions;
use Cassandra\RetryPolicy;
use Cassandra\Rows;
use Cassandra\SimpleStatement;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use PHPUnit\Framework\TestCase;

final class SettingsTest extends TestCase
{
    public function testABuilderDumpsItsDefaultsInTheKnownOrder(): void
    {
        self::assertSame(
            [
                'contactPoints' => '127.0.0.1',
                'loadBalancingPolicy' => 0,
                'localDatacenter' => null,
                'hostPerRemoteDatacenter' => null,
                'useRemoteDatacenterForLocalConsistencies' => null,
                'useTokenAwareRouting' => true,
                'username' => null,
                'password' => null,
                'connectTimeout' => 5.0,
                'requestTimeout' => 12.0,
                'sslOptions' => null,
                'defaultConsistency' => Cassandra::CONSISTENCY_LOCAL_ONE,
                'defaultPageSize' => 5000,
                'defaultTimeout' => null,
                'usePersistentSessions' => true,
                'protocolVersion' => 5,
                'ioThreads' => 1,
                'coreConnectionPerHost' => 1,
                'maxConnectionsPerHost' => 2,
                'reconnectInterval' => 2.0,
                'latencyAwareRouting' => true,
                'tcpNodelay' => true,
                'tcpKeepalive' => null,
                'retryPolicy' => null,
                'timestampGenerator' => null,
                'schemaMetadata' => true,
                'blacklist_hosts' => null,
                'whitelist_hosts' => null,
                'blacklist_dcs' => null,
                'whitelist_dcs' => null,
                'hostnameResolution' => false,
                'randomizedContactPoints' => true,
                'connectionHeartbeatInterval' => 30,
            ],
            (array) new Builder(),
        );
    }

    public static function settings(): iterable
    {
        yield 'trimmed lists' => ['withContactPoints', ['a, b:9142,', ' c '], 'contactPoints', 'a,b:9142,c'];
        yield 'trimmed datacenters' => ['withWhiteListDCs', ['east, west'], 'whitelist_dcs', 'east,west'];
        yield 'a core size alone' => ['withConnectionsPerHost', [4], 'maxConnectionsPerHost', 4];
        yield 'no credentials' => ['withCredentials', [null, null], 'username', null];
        yield 'a masked password' => ['withCredentials', ['sam', 'secret'], 'password', '********'];
        yield 'no default timeout' => ['withDefaultTimeout', [0], 'defaultTimeout', null];
        yield 'no paging' => ['withDefaultPageSize', [null], 'defaultPageSize', null];
        yield 'whole milliseconds' => ['withConnectTimeout', [0.0004], 'connectTimeout', 0.001];
        yield 'a keepalive in seconds' => ['withTCPKeepalive', [60], 'tcpKeepalive', 60.0];
        yield 'a heartbeat in seconds' => ['withConnectionHeartbeatInterval', [10], 'connectionHeartbeatInterval', 10];
    }

    /** @dataProvider settings */
    public function testASetterChangesAndReturnsItsBuilder(
        string $method,
        array $arguments,
        string $property,
        mixed $expected,
    ): void {
        $builder = Cassandra::cluster();

        self::assertSame($builder, $builder->$method(...$arguments));
        self::assertSame($expected, $builder->$property);
    }

    public function testScalarsAreCoercedOutsideStrictFiles(): void
    {
        $code = 'echo Cassandra::cluster()->withPort("9142")->withConnectTimeout("1.5")->connectTimeout;';

        self::assertSame('1.5', Process::php($code)->output());
    }

    public static function badSettings(): iterable
    {
        yield ['withPort', [65536], 'port must be an integer between 1 and 65535, 65536 given'];
        yield ['withContactPoints', [['a', 'b']], 'an array given'];
        yield ['withContactPoints', [' , '], 'host must be'];
        yield ['withContactPoints', ['cassandra://sam:secret@db'], "'...@db' given"];
        yield ['withDefaultConsistency', [11], 'one of Cassandra::CONSISTENCY_*'];
        yield ['withDefaultPageSize', [0], 'pageSize must be'];
        yield ['withRequestTimeout', [-1], 'timeout must be'];
        yield ['withConnectTimeout', [NAN], 'timeout must be'];
        yield ['withConnectionsPerHost', [4, 2], 'max must be an integer between 4 and 128'];
        yield ['withExponentialReconnect', [2, 1], 'maxInterval must be'];
        yield ['withCompression', ['zip'], "'lz4', 'snappy' or null"];
        yield ['withRetryPolicy', [new class implements RetryPolicy {}], 'that the driver provides'];
    }

    /** @dataProvider badSettings */
    public function testABadSettingIsRefusedByName(string $method, array $arguments, string $message): void
    {
        $call = static fn() => Cassandra::cluster()->$method(...$arguments);

        Expect::throws(InvalidArgumentException::class, $message, $call, 0);
    }

    public function testAnUnsupportedProtocolVersionIsRefusedByBuild(): void
    {
        $builder = Cassandra::cluster()->withProtocolVersion(2);

        Expect::throws(InvalidArgumentException::class, 'version 2', $builder->build(...), 0x0100_0001);
    }

    public function testExecutionOptionsReadBackAndRaiseNothing(): void
    {
        $policy = new RetryPolicy\Logging(new RetryPolicy\Fallthrough());
        $options = new ExecutionOptions([
            'arguments' => [1],
            'page_size' => 7,
            'timeout' => 1.5,
            'timestamp' => 12,
            'retry_policy' => $policy,
            'mine' => 'ignored',
        ]);

        self::assertSame([[1], 7, 1.5, '12', $policy, null, null], [
            $options->arguments,
            $options->pageSize,
            $options->timeout,
            $options->timestamp,
            $options->retryPolicy,
            $options->consistency,
            $options->mine,
        ]);
        self::assertSame('', Process::php('new Cassandra\ExecutionOptions(["page_size" => 1]);')->output());
    }

    public static function badOptions(): iterable
    {
        yield ['consistency', '1'];
        yield ['serial_consistency', Cassandra::CONSISTENCY_QUORUM];
        yield ['page_size', 0];
        yield ['page_size', null];
        yield ['paging_state_token', 5];
        yield ['timeout', 0];
        yield ['arguments', null];
        yield ['retry_policy', 'x'];
        yield ['timestamp', '1.5'];
        yield ['idempotent', 1];
    }

    /** @dataProvider badOptions */
    public function testABadOptionIsRefusedByName(string $name, mixed $value): void
    {
        $call = static fn() => new ExecutionOptions([$name => $value]);

        Expect::throws(InvalidArgumentException::class, "{$name} must be", $call, 0);
    }

    public function testMisusedClassesThrow(): void
    {
        $logging = new RetryPolicy\Logging(new RetryPolicy\DefaultPolicy());
        Expect::throws(
            InvalidArgumentException::class,
            'child policy',
            static fn() => new RetryPolicy\Logging($logging),
        );
        Expect::throws(InvalidArgumentException::class, 'cql must be a string', static fn() => new SimpleStatement(5));
        Expect::throws(InvalidArgumentException::class, 'byte 7', static fn() => new SimpleStatement("SELECT \xff"));
        Expect::throws(InvalidArgumentException::class, 'BATCH_*', static fn() => new BatchStatement(3));
        Expect::throws(LogicException::class, 'Rows come from', static fn() => new Rows());
        Expect::throws(LogicException::class, 'not created', static fn() => (new DefaultSession())->execute('USE k'));
    }

    public function testABatchRefusesMoreEntriesThanTheProtocolCanCount(): void
    {
        $batch = new BatchStatement();
        for ($entries = 0; $entries < 65_535; ++$entries) {
            $batch->add('TRUNCATE t', null);
        }

        Expect::throws(InvalidArgumentException::class, 'at most 65535', static fn() => $batch->add('TRUNCATE t'));
    }

    public function testUntypedImplementationsOfTheInterfacesLoad(): void
    {
        $code = <<<'PHP'
            class C implements Cassandra\Cluster { function connect($k = null) {} function connectAsync($k = null) {} }
            class F implements Cassandra\Future { function get($timeout = null) {} }
            class S implements Cassandra\Session {
                function execute($s, $o = null) {} function executeAsync($s, $o = null) {}
                function prepare($c, $o = null) {} function prepareAsync($c, $o = null) {}
                function close($t = null) {} function closeAsync() {} function metrics() {} function schema() {}
            }
            echo 'loaded';
            PHP;

        self::assertSame('loaded', Process::php($code)->output());
    }
}
