<?php

declare(strict_types=1);

namespace Cassandra\Tests\Unit\Session;

use Cassandra;
use Cassandra\Exception\RuntimeException;
use Cassandra\Exception\TimeoutException;
use Cassandra\Tests\Support\Expect;
use Cassandra\Tests\Support\Process;
use PHPUnit\Framework\TestCase;

final class UnreachableServerTest extends TestCase
{
    /** @var resource */
    private $listener;

    private string $address;

    protected function setUp(): void
    {
        // The kernel completes connections to it, and nobody ever reads them.
        $this->listener = stream_socket_server('tcp://127.0.0.1:0');
        $this->address = stream_socket_get_name($this->listener, false);
    }

    public function testNoServerIsReportedWithItsAddressAndTheCause(): void
    {
        fclose($this->listener);
        $cluster = Cassandra::cluster()->withContactPoints($this->address)->build();

        $message = "{$this->address}: Connection refused";
        Expect::throws(RuntimeException::class, $message, $cluster->connect(...), 0x0100_000A);
        Expect::throws(RuntimeException::class, $message, $cluster->connectAsync()->get(...), 0x0100_000A);
    }

    public function testASilentServerEndsWithTheConnectTimeout(): void
    {
        $cluster = Cassandra::cluster()->withContactPoints($this->address)->withConnectTimeout(0.2)->build();

        $start = microtime(true);
        $message = "{$this->address}: no answer within 200ms";
        Expect::throws(RuntimeException::class, $message, $cluster->connect(...), 0x0100_000A);
        self::assertGreaterThanOrEqual(0.2, microtime(true) - $start);
    }

    public function testTheWaitForAConnectionCanBeLimited(): void
    {
        $cluster = Cassandra::cluster()->withContactPoints($this->address)->withConnectTimeout(60)->build();

        Expect::throws(TimeoutException::class, '0.05', static fn() => $cluster->connect(null, 0.05), 0);
        Expect::throws(TimeoutException::class, '0.05', static fn() => $cluster->connectAsync()->get(0.05), 0);
    }

    public function testAServerOfAnotherProtocolIsNamedAsSuch(): void
    {
        $future = Cassandra::cluster()->withContactPoints($this->address)->build()->connectAsync();
        fwrite($client = stream_socket_accept($this->listener), "HTTP/1.1 400 Bad Request\r\n\r\n");

        Expect::throws(RuntimeException::class, 'does not speak the native protocol', $future->get(...));
        fclose($client);
    }

    public function testAScriptDoesNotLingerOverAConnectionThatIsStillOpening(): void
    {
        $code = "Cassandra::cluster()->withContactPoints('{$this->address}')->withConnectTimeout(600)->build()";

        self::assertSame('left', Process::php("{$code}->connectAsync(); echo 'left';")->output());
    }
}
