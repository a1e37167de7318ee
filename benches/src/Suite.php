<?php

declare(strict_types=1);

namespace Cassandra\Benches;

use Cassandra\Benches\Workloads\Clusters;
use Cassandra\Benches\Workloads\Columns;
use Cassandra\Benches\Workloads\Memory;
use Cassandra\Benches\Workloads\Pages;
use Cassandra\Benches\Workloads\Requests;
use Cassandra\Benches\Workloads\Transports;
use Cassandra\Benches\Workloads\ValueClasses;
use Cassandra\Benches\Workloads\WebRequests;

/** The workloads of one table. */
enum Suite: string
{
    /** Those with targets. */
    case Main = 'main';

    /** Every feature, each on a bundled node of its own. */
    case Wide = 'wide';

    /** What `main` leaves to be seen against a real server. */
    public const FOR_SERVER = [
        ...['read', 'insert', 'string', 'async-insert', 'async-read', 'bulk'],
        ...['rows-plain-all', 'rows-rich-all', 'rows-collections-all', 'connect', 'fpm-request'],
    ];

    /** @return array<string, Workload> by name */
    public function workloads(): array
    {
        $workloads = match ($this) {
            self::Main => [
                ...Requests::main(),
                ...Pages::main(),
                ...Clusters::main(),
                ...WebRequests::main(),
                ...Memory::main(),
            ],
            self::Wide => [
                ...Columns::wide(),
                ...Requests::wide(),
                ...Pages::wide(),
                ...Transports::wide(),
                ...ValueClasses::wide(),
                ...Clusters::wide(),
            ],
        };

        return array_column($workloads, null, 'name');
    }

    public static function find(string $name): Workload
    {
        return self::Main->workloads()[$name] ?? self::Wide->workloads()[$name];
    }

    /** @return array{rounds: float, seconds: float} */
    public function defaults(): array
    {
        return $this === self::Main ? ['rounds' => 5, 'seconds' => 0.25] : ['rounds' => 3, 'seconds' => 0.05];
    }
}
