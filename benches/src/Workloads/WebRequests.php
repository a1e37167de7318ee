<?php

declare(strict_types=1);

namespace Cassandra\Benches\Workloads;

use Cassandra\Benches\Clients\ExtensionClient;
use Cassandra\Benches\Contestant;
use Cassandra\Benches\Dataset;
use Cassandra\Benches\Read;
use Cassandra\Benches\Report\Result;
use Cassandra\Benches\Sample;
use Cassandra\Benches\Target;
use Cassandra\Benches\Workload;
use Cassandra\Tests\Support\Fpm;

/** Requests to a php-fpm with one worker. Each script is written out as a program would have it, with no adapter. */
final class WebRequests
{
    private const ROWS = 10;

    /** How many samples long a worker is left idle. */
    private const IDLE = 20;

    private const SUM = <<<'PHP'
        $sum = 0;
        foreach ($rows as $row) {
            $sum += $row['bucket'] + $row['id'] + strlen($row['name']) + strlen($row['email']);
            $sum += (int) $row['score'] + (int) $row['active'];
        }
        PHP;

    /** @return iterable<Workload> */
    public static function main(): iterable
    {
        yield new Workload('fpm-request', 'request', self::whole(...), Contestant::ALL, [Target::timesBetter(
            'cpu',
            2,
            Contestant::C_EXTENSIONS,
        )]);
        yield new Workload('fpm-session', 'request', self::session(...), targets: [Target::atMost('wall', 5)]);
        yield new Workload(
            'fpm-idle',
            '% of a core',
            self::idle(...),
            [Contestant::Ours, Contestant::C],
            [Target::atMost('load', 0.1)],
            isRepeated: false,
        );
    }

    /** Connects, prepares, reads ten rows and writes one. The limit is a request that only prints the answer. */
    private static function whole(Sample $sample): array
    {
        $expected = (string) Read::plain(Dataset::rows('plain', self::ROWS));
        $user = Dataset::row('users', getmypid() * Dataset::USERS);
        $isLimit = $sample->contestant === Contestant::Limit;
        $fpm = new Fpm('');
        $script = $fpm->script($isLimit ? "echo {$expected};" : self::application($sample, $user));
        $request = static fn() => Sample::check((string) $fpm->send($script)->body(), $expected);
        $request();
        [$worker] = $fpm->workers();

        $times = $sample->time($request, 1, cpuTime: static fn(): float => 1e6 * $worker->cpuSeconds());
        if (!$isLimit) {
            Sample::check($sample->client()->query([$sample->dataset->selectUser($user['id'])]), Read::user($user));
        }

        // Counting tools see this process, not the worker.
        return array_diff_key($times, ['operations' => true]);
    }

    /** What building, connecting and preparing take within a request, which finds the processor's caches cold. */
    private static function session(Sample $sample): array
    {
        $fpm = new Fpm('');
        $script = $fpm->script(
            'hrtime(); $start = hrtime(true);' . self::opening($sample) . 'echo hrtime(true) - $start;',
        );
        $durations = [];
        $sample->time(static function () use ($fpm, $script, &$durations): void {
            $body = (string) $fpm->send($script)->body();
            Sample::check($body, (string) (int) $body);
            $durations[] = (int) $body;
        }, 1);

        return ['wall' => Result::percentile($durations, 50) / 1000];
    }

    private static function idle(Sample $sample): array
    {
        $fpm = new Fpm('');
        Sample::check($fpm->run(self::opening($sample)), '');
        [$worker] = $fpm->workers();
        $microseconds = (int) (1e6 * $sample->job->length);
        usleep($microseconds);
        $before = $worker->cpuSeconds();
        usleep(self::IDLE * $microseconds);

        return ['load' => (1e8 * ($worker->cpuSeconds() - $before)) / (self::IDLE * $microseconds)];
    }

    /** Code that sets `$session` and `$select`. The pure-PHP client has no persistent connections. */
    private static function opening(Sample $sample): string
    {
        $to = $sample->job->endpoint;
        $prepare =
            "\$select = \$session->prepare('SELECT * FROM {$sample->dataset->keyspace}.plain WHERE bucket = ? LIMIT "
            . self::ROWS
            . "');";
        if (!$sample->isExtension()) {
            return <<<PHP
                require '{$sample->job->library}';
                \$session = new Cassandra\Connection(
                    [new Cassandra\Connection\SocketNodeConfig('{$to->host}', {$to->port})],
                    options: new Cassandra\Connection\ConnectionOptions(allowedProtocolVersions: [Cassandra\Protocol\ProtocolVersion::V4]),
                );
                \$session->connect();
                {$prepare}
                PHP;
        }
        $tuning = $sample->contestant === Contestant::TunedC
            ? preg_replace('/.+/', '->$0(false)', ExtensionClient::TUNED_OFF)
            : [];
        $tuning = implode('', $tuning);

        return <<<PHP
            \$cluster = Cassandra::cluster()->withContactPoints('{$to->host}')->withPort({$to->port}){$tuning}->build();
            \$session = \$cluster->connect();
            {$prepare}
            PHP;
    }

    private static function application(Sample $sample, array $user): string
    {
        $arguments = static fn(array $values): string => var_export(
            $sample->isExtension() ? ['arguments' => $values] : $values,
            true,
        );

        return implode("\n", [
            self::opening($sample),
            "\$insert = \$session->prepare('{$sample->dataset->insertUser()}');",
            "\$rows = \$session->execute(\$select, {$arguments([1])});",
            self::SUM,
            "\$session->execute(\$insert, {$arguments(array_values($user))});",
            'echo $sum;',
        ]);
    }
}
