<?php

declare(strict_types=1);

namespace Cassandra\Benches;

/** A column of the table. */
enum Contestant: string
{
    case Ours = 'This driver';
    case C = 'C extension';
    case TunedC = 'C, tuned';
    case PurePhp = 'Pure PHP';
    case Limit = 'The limit';

    public const C_EXTENSIONS = [self::C, self::TunedC];

    public const EXTENSIONS = [self::Ours, ...self::C_EXTENSIONS];

    public const PEERS = [...self::C_EXTENSIONS, self::PurePhp];

    public const CLIENTS = [self::Ours, ...self::PEERS];

    public const ALL = [...self::CLIENTS, self::Limit];

    /** For a feature that the C extension lacks. */
    public const WITHOUT_C = [self::Ours, self::PurePhp];
}
